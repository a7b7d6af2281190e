//go:build amd64 || arm64

package jit

import "unsafe"

// call picks a trampoline by a switch: through a table of functions, args would escape.
func call(trampoline int, code uintptr, args unsafe.Pointer, done <-chan struct{}) (finished bool) {
	switch trampoline {
	case 0:
		return call512(code, args, done)
	case 1:
		return call4K(code, args, done)
	case 2:
		return call32K(code, args, done)
	case 3:
		return call256K(code, args, done)
	default:
		return call2M(code, args, done)
	}
}

//go:noescape
func call512(code uintptr, args unsafe.Pointer, done <-chan struct{}) (finished bool)

//go:noescape
func call4K(code uintptr, args unsafe.Pointer, done <-chan struct{}) (finished bool)

//go:noescape
func call32K(code uintptr, args unsafe.Pointer, done <-chan struct{}) (finished bool)

//go:noescape
func call256K(code uintptr, args unsafe.Pointer, done <-chan struct{}) (finished bool)

//go:noescape
func call2M(code uintptr, args unsafe.Pointer, done <-chan struct{}) (finished bool)
