//go:build unix

package jit

import "golang.org/x/sys/unix"

const canMap = true

func mapWritable(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|populate)
}

func makeExecutable(pages []byte) error { return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC) }

// unmap has nobody to report a failure to, and one would only leak the pages.
func unmap(mem []byte) { _ = unix.Munmap(mem) }
