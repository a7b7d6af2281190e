//go:build linux

// Guest makes the calls of package qemu, from inside the emulator.
package main

import (
	"bufio"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"log"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/qemu"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	calls, replies := gob.NewDecoder(bufio.NewReader(os.Stdin)), gob.NewEncoder(os.Stdout)
	var code []byte
	var fn *jit.Func
	for {
		var c qemu.Call
		err := calls.Decode(&c)
		if errors.Is(err, io.EOF) {
			return
		}
		if check(err); !slices.Equal(c.Code, code) {
			fn, err = jit.Load(c.Code, c.Frame)
			check(err)
			code = c.Code
		}
		run(fn, &c)
		check(replies.Encode(c.Memory))
	}
}

// regions holds memory between guard pages, by the number of its buffer and its size.
var regions = map[[2]int][]byte{}

func guarded(buffer, size int, atEnd bool) []byte {
	page := unix.Getpagesize()
	key := [2]int{buffer, (size/page + 1) * page}
	if regions[key] == nil {
		all, err := unix.Mmap(-1, 0, key[1]+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
		check(err)
		regions[key] = all[page:][:key[1]] // with room to spare, even an empty part of it has an address
		check(unix.Mprotect(regions[key], unix.PROT_READ|unix.PROT_WRITE))
	}
	if atEnd {
		return regions[key][key[1]-size:]
	}
	return regions[key][:size]
}

func run(fn *jit.Func, c *qemu.Call) {
	for i, bytes := range c.Buffers {
		c.Buffers[i] = guarded(i, len(bytes), c.AtEnd)
		copy(c.Buffers[i], bytes)
	}
	pointer := func(word []byte) unsafe.Pointer {
		if p := binary.LittleEndian.Uint64(word); p != 0 {
			return unsafe.Add(unsafe.Pointer(unsafe.SliceData(c.Buffers[p>>32-1])), uint32(p))
		}
		return nil
	}
	for i, bytes := range c.Buffers {
		for at := 0; c.HoldsPointers[i] && at < len(bytes); at += 8 {
			binary.LittleEndian.PutUint64(bytes[at:], uint64(uintptr(pointer(bytes[at:]))))
		}
	}
	block := jit.NewBlock(c.Layout)
	for _, slot := range c.Layout.Params {
		if slot.Pointer {
			block.SetPointer(slot, pointer(c.Block[slot.Offset:]))
		} else {
			copy(block.Bytes(slot), c.Block[slot.Offset:])
		}
	}
	fn.Call(block.Pointer())
	c.Block = unsafe.Slice((*byte)(block.Pointer()), c.Layout.Size)
}
