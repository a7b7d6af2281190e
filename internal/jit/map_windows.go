package jit

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

const canMap = true

func mapWritable(size int) ([]byte, error) {
	addr, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	// The address is outside Go's heap, so it is safe to treat as a pointer.
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size), nil
}

func makeExecutable(pages []byte) error {
	var old uint32
	return windows.VirtualProtect(uintptr(unsafe.Pointer(&pages[0])), uintptr(len(pages)), windows.PAGE_EXECUTE_READ, &old)
}

// unmap has nobody to report a failure to, and one would only leak the pages.
func unmap(mem []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&mem[0])), 0, windows.MEM_RELEASE)
}
