package backend

import (
	"golang.org/x/sys/cpu"

	"github.com/weftsimd/weft/internal/amd64"
	"github.com/weftsimd/weft/internal/arm64"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/regalloc"
	"github.com/weftsimd/weft/internal/target"
)

// Tiers lists every tier. Those of one GOARCH are together, the best first, and a CPU that has one
// has all that follow.
var Tiers = List{AVX512, AVX2, NEON}

// AVX2 is the tier of most amd64 CPUs.
var AVX2 = &Tier{
	Target: target.AVX2,
	Gate: []Feature{
		{"X86.HasAVX2", cpu.X86.HasAVX2}, {"X86.HasFMA", cpu.X86.HasFMA}, {"X86.HasBMI1", cpu.X86.HasBMI1},
		{"X86.HasBMI2", cpu.X86.HasBMI2}, {"X86.HasPOPCNT", cpu.X86.HasPOPCNT},
	},
	Compile: compiler(func(f *ir.Func, o regalloc.Options) (*amd64.Program, error) {
		return amd64.Compile(f, amd64.Options{Regs: o.Regs, Check: o.Check})
	}),
	NewFile: newAMD64File,
}

// AVX512 is the tier of the amd64 CPUs with AVX-512.
var AVX512 = &Tier{
	Target: target.AVX512,
	Gate: append([]Feature{
		{"X86.HasAVX512F", cpu.X86.HasAVX512F}, {"X86.HasAVX512BW", cpu.X86.HasAVX512BW}, {"X86.HasAVX512CD", cpu.X86.HasAVX512CD},
		{"X86.HasAVX512DQ", cpu.X86.HasAVX512DQ}, {"X86.HasAVX512VL", cpu.X86.HasAVX512VL},
	}, AVX2.Gate...),
	Compile: compiler(func(f *ir.Func, o regalloc.Options) (*amd64.Program, error) {
		return amd64.Compile(f, amd64.Options{AVX512: true, Regs: o.Regs, Check: o.Check})
	}),
	NewFile: newAMD64File,
}

func newAMD64File() File { return file[*amd64.Program]{new(amd64.File)} }

// NEON is the tier of every arm64 CPU.
var NEON = &Tier{
	Target:  target.NEON,
	Gate:    []Feature{{"ARM64.HasASIMD", cpu.ARM64.HasASIMD}},
	Compile: compiler(arm64.Compile),
	NewFile: func() File { return file[*arm64.Program]{new(arm64.File)} },
}
