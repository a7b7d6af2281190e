//go:build unix && !linux

package jit

const populate = 0
