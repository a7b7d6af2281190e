package amd64

import (
	"golang.org/x/sys/cpu"

	"github.com/weftsimd/weft/internal/mach"
)

// Features is a set of instruction set extensions.
type Features uint16

// The extensions that forms need, and the tiers that a CPU must have all of to run a function.
const (
	HasAVX2 Features = 1 << iota
	HasFMA
	HasBMI1
	HasBMI2
	HasPOPCNT
	HasAVX512F
	HasAVX512BW
	HasAVX512CD
	HasAVX512DQ
	HasAVX512VL

	TierAVX2   = HasAVX2 | HasFMA | HasBMI1 | HasBMI2 | HasPOPCNT
	TierAVX512 = TierAVX2 | HasAVX512F | HasAVX512BW | HasAVX512CD | HasAVX512DQ | HasAVX512VL
)

// flags is in the order of the features' bits.
var flags = [...]mach.Feature{
	{Name: "X86.HasAVX2", Here: cpu.X86.HasAVX2},
	{Name: "X86.HasFMA", Here: cpu.X86.HasFMA},
	{Name: "X86.HasBMI1", Here: cpu.X86.HasBMI1},
	{Name: "X86.HasBMI2", Here: cpu.X86.HasBMI2},
	{Name: "X86.HasPOPCNT", Here: cpu.X86.HasPOPCNT},
	{Name: "X86.HasAVX512F", Here: cpu.X86.HasAVX512F},
	{Name: "X86.HasAVX512BW", Here: cpu.X86.HasAVX512BW},
	{Name: "X86.HasAVX512CD", Here: cpu.X86.HasAVX512CD},
	{Name: "X86.HasAVX512DQ", Here: cpu.X86.HasAVX512DQ},
	{Name: "X86.HasAVX512VL", Here: cpu.X86.HasAVX512VL},
}

// Flags returns what says whether a CPU has these features.
func (fs Features) Flags() (some []mach.Feature) {
	for i, flag := range flags {
		if fs>>i&1 != 0 {
			some = append(some, flag)
		}
	}
	return some
}

// Names returns the names of the flags.
func (fs Features) Names() (names []string) {
	for _, flag := range fs.Flags() {
		names = append(names, flag.Name)
	}
	return names
}

// needsOf returns the features that in needs, with the registers that it was given.
func needsOf(in *mach.Inst) Features {
	switch f := &forms[in.Op]; {
	case !usesEVEX(in):
		return f.enc.needs
	case in.Size < 64 && f.evexSizes()&64 != 0:
		return f.enc.evex.needs | HasAVX512VL
	default:
		return f.enc.evex.needs
	}
}
