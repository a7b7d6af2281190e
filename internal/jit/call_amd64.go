package jit

import "golang.org/x/sys/cpu"

func canRun() bool {
	return cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT
}

// publish has nothing to do: instruction fetch sees every store.
func publish([]byte) {}
