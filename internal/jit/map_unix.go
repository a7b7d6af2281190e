//go:build unix

package jit

import "golang.org/x/sys/unix"

const canMap = true

func mapCode(code []byte) ([]byte, error) {
	mem, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(mem, code)
	if err := unix.Mprotect(mem, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		unmapCode(mem)
		return nil, err
	}
	return mem, nil
}

// unmapCode has nobody to report a failure to, and one would only leak the pages.
func unmapCode(mem []byte) { _ = unix.Munmap(mem) }
