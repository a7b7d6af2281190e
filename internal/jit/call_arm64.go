package jit

// canRun has nothing to ask: Go needs NEON too.
func canRun() bool { return true }

// publish makes the instruction caches see code that was just written. Not every system does that
// when memory becomes executable.
//
//go:noescape
func publish(code []byte)
