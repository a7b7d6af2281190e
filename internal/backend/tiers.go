package backend

import (
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/weftsimd/weft/internal/amd64"
	"github.com/weftsimd/weft/internal/arm64"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/target"
)

// Tiers lists every tier. Those of one GOARCH are together, the best first, and a CPU that has one
// has all that follow.
var Tiers = List{AVX512, AVX2, NEON}

// AVX2 is the tier of most amd64 CPUs.
var AVX2 = &Tier{
	Target:  target.AVX2,
	Gate:    amd64.TierAVX2.Flags(),
	Compile: compiler(amd64.CompileAVX2),
	NewFile: newAMD64File,
}

// AVX512 is the tier of the amd64 CPUs with AVX-512.
var AVX512 = &Tier{
	Target:  target.AVX512,
	Gate:    slices.Concat((amd64.TierAVX512 &^ amd64.TierAVX2).Flags(), AVX2.Gate), // first what is likeliest to be missing
	Compile: compiler(amd64.CompileAVX512),
	NewFile: newAMD64File,
}

func newAMD64File() File { return file[*amd64.Program]{new(amd64.File)} }

// NEON is the tier of every arm64 CPU.
var NEON = &Tier{
	Target:  target.NEON,
	Gate:    []mach.Feature{{Name: "ARM64.HasASIMD", Here: cpu.ARM64.HasASIMD}},
	Compile: compiler(arm64.Compile),
	NewFile: func() File { return file[*arm64.Program]{new(arm64.File)} },
}
