//go:build !amd64 && !arm64

package jit

import "unsafe"

func canRun() bool { return false }

func publish([]byte) {}

func call(int, uintptr, unsafe.Pointer, <-chan struct{}) bool { panic(ErrUnavailable) }
