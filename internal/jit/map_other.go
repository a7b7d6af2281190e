//go:build !unix && !windows

package jit

const canMap = false

func mapCode([]byte) ([]byte, error) { return nil, ErrUnavailable }

func unmapCode([]byte) {}
