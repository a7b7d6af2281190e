package amd64

import "github.com/weftsimd/weft/internal/mach"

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

var featureNames = [...]string{"AVX2", "FMA", "BMI1", "BMI2", "POPCNT", "AVX512F", "AVX512BW", "AVX512CD", "AVX512DQ", "AVX512VL"}

// Names returns the fields of golang.org/x/sys/cpu that say whether a CPU has these features.
func (fs Features) Names() (names []string) {
	for i, name := range featureNames {
		if fs>>i&1 != 0 {
			names = append(names, "X86.Has"+name)
		}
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
