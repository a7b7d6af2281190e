//go:build !amd64

package jit

import "unsafe"

func canRun() bool { return false }

func call(int, uintptr, unsafe.Pointer, <-chan struct{}) bool { panic(ErrUnavailable) }
