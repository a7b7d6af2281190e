package jit

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func canRun() bool {
	return cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT
}

// call picks a trampoline by a switch: through a table of functions, args would escape.
func call(trampoline int, code uintptr, args unsafe.Pointer) {
	switch trampoline {
	case 0:
		call512(code, args)
	case 1:
		call4K(code, args)
	case 2:
		call32K(code, args)
	case 3:
		call256K(code, args)
	default:
		call2M(code, args)
	}
}

//go:noescape
func call512(code uintptr, args unsafe.Pointer)

//go:noescape
func call4K(code uintptr, args unsafe.Pointer)

//go:noescape
func call32K(code uintptr, args unsafe.Pointer)

//go:noescape
func call256K(code uintptr, args unsafe.Pointer)

//go:noescape
func call2M(code uintptr, args unsafe.Pointer)
