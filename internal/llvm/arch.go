package llvm

import (
	"debug/elf"
	"fmt"
)

// An arch is all that differs between architectures.
type arch struct {
	goarch, triple string
	baseline       string   // the CPU to compile for on another host
	flags          []string // for opt and llc
	machine        elf.Machine
	relocations    map[uint32]relocation
	thunk          func(thunk) []byte
}

// A relocation returns the word at one offset in the image, made to refer to another.
type relocation func(word uint32, at, to int) uint32

var arches = []*arch{
	{
		goarch: "amd64", triple: "x86_64-unknown-linux-gnu", baseline: "x86-64-v3",
		machine: elf.EM_X86_64, thunk: thunk.amd64,
		relocations: map[uint32]relocation{uint32(elf.R_X86_64_PC32): distance},
	},
	{
		goarch: "arm64", triple: "aarch64-unknown-linux-gnu", baseline: "generic",
		// A signal finds the goroutine in X28, so it must never change, however briefly. X18 is the system's.
		flags:   []string{"-mattr=+reserve-x18,+reserve-x28"},
		machine: elf.EM_AARCH64, thunk: thunk.arm64,
		relocations: map[uint32]relocation{
			uint32(elf.R_AARCH64_PREL32):              distance,
			uint32(elf.R_AARCH64_ADR_PREL_PG_HI21):    pages,
			uint32(elf.R_AARCH64_ADD_ABS_LO12_NC):     inPage(1),
			uint32(elf.R_AARCH64_LDST8_ABS_LO12_NC):   inPage(1),
			uint32(elf.R_AARCH64_LDST16_ABS_LO12_NC):  inPage(2),
			uint32(elf.R_AARCH64_LDST32_ABS_LO12_NC):  inPage(4),
			uint32(elf.R_AARCH64_LDST64_ABS_LO12_NC):  inPage(8),
			uint32(elf.R_AARCH64_LDST128_ABS_LO12_NC): inPage(16),
		},
	},
}

func archOf(goarch string) (*arch, error) {
	for _, a := range arches {
		if a.goarch == goarch {
			return a, nil
		}
	}
	return nil, fmt.Errorf("llvm: this back end compiles for amd64 and arm64, not for %s", goarch)
}

func (a *arch) header() []byte { return fmt.Appendf(nil, "target triple = %q\n", a.triple) }

func distance(_ uint32, at, to int) uint32 { return uint32(to - at) }

// pages fills in an ADRP.
func pages(word uint32, at, to int) uint32 {
	n := uint32(to>>12 - at>>12)
	return word | n&3<<29 | n>>2&(1<<19-1)<<5
}

// inPage fills in the offset, counted in units, that is added to an ADRP.
func inPage(unit int) relocation {
	return func(word uint32, _, to int) uint32 { return word | uint32(to&0xfff/unit)<<10 }
}
