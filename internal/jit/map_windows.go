package jit

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

const canMap = true

func mapCode(code []byte) ([]byte, error) {
	size := uintptr(len(code))
	addr, err := windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	// The address is outside Go's heap, so it is safe to treat as a pointer.
	mem := unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size)
	copy(mem, code)
	var old uint32
	if err := windows.VirtualProtect(addr, size, windows.PAGE_EXECUTE_READ, &old); err != nil {
		unmapCode(mem)
		return nil, err
	}
	return mem, nil
}

// unmapCode has nobody to report a failure to, and one would only leak the pages.
func unmapCode(mem []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&mem[0])), 0, windows.MEM_RELEASE)
}
