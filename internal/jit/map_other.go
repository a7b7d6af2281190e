//go:build !unix && !windows

package jit

const canMap = false

func mapWritable(int) ([]byte, error) { return nil, ErrUnavailable }

func makeExecutable([]byte) error { return ErrUnavailable }

func unmap([]byte) {}
