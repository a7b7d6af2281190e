package jit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft/internal/mach"
)

// keepAcrossYield returns code that copies the first word of its arguments to the
// second by way of the last word of its frame, with a yield in between.
func keepAcrossYield(frame int) []byte {
	if runtime.GOARCH == "arm64" {
		at := uint32(16 + frame - 8)
		hi, lo := 0x914003e1|at>>12<<10, at&0xfff/8<<10 // ADD $(last&^0xfff), RSP, R1
		code, _ := binary.Append(nil, binary.LittleEndian, []uint32{
			0xf9400340, hi, 0xf9000020 | lo, // MOVD (R26), R0; MOVD R0, last(RSP)
			0x10000040, 0xd65f03c0, // ADR 2(PC), R0; RET
			hi, 0xf9400020 | lo, 0xf9000740, // MOVD last(RSP), R0; MOVD R0, 8(R26)
			0xaa1f03e0, 0xd65f03c0, // MOVD ZR, R0; RET
		})
		return code
	}
	at := 24 + frame - 8
	last := string([]byte{0x24, byte(at), byte(at >> 8), byte(at >> 16), 0})
	return []byte("\x49\x8B\x07" + // MOVQ (R15), AX
		"\x48\x89\x84" + last + // MOVQ AX, last(SP)
		"\x48\x8D\x05\x01\x00\x00\x00\xC3" + // LEAQ 1(RIP), AX; RET
		"\x48\x8B\x84" + last + // MOVQ last(SP), AX
		"\x49\x89\x47\x08" + // MOVQ AX, 8(R15)
		"\x31\xC0\xC3") // XORL AX, AX; RET
}

func load(t *testing.T, frame int) *Func {
	t.Helper()
	f, err := Load(keepAcrossYield(frame), frame)
	if !Available() && errors.Is(err, ErrUnavailable) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestEveryTrampoline(t *testing.T) {
	for _, frame := range frames {
		f := load(t, frame)
		allocs := testing.AllocsPerRun(10, func() {
			args := [2]int{frame, 0}
			if f.Call(unsafe.Pointer(&args)); args[1] != frame {
				t.Errorf("a frame of %d bytes gave %d", frame, args[1])
			}
		})
		if allocs != 0 {
			t.Errorf("a call allocates %v times", allocs)
		}
	}
}

func TestBadLoads(t *testing.T) {
	load(t, 8)
	if _, err := Load(nil, 0); err == nil {
		t.Error("no code was loaded")
	}
	if _, err := Load([]byte{0xC3}, MaxFrame+1); err == nil || !strings.Contains(err.Error(), "bytes of stack") {
		t.Errorf("too large a frame: got %v", err)
	}
}

func TestBlock(t *testing.T) {
	in, out := mach.Slot{Size: 8}, mach.Slot{Offset: 8, Size: 8}
	b := NewBlock(mach.Layout{Params: []mach.Slot{in}, Results: []mach.Slot{out}, Size: 16})
	b.Set(in, 0x11111, 2, 3, 4)
	load(t, 8).Call(b.Pointer())
	if got, lanes := b.Get(out), b.Lanes(out, 2); got != 0x0004000300021111 || lanes[1] != 0x00040003 {
		t.Errorf("got %#x and %#x", got, lanes)
	}
}

// protection returns the permissions of the mapping that holds addr, or "".
func protection(t *testing.T, addr uintptr) string {
	if runtime.GOOS != "linux" { // Wine has the file too, but for another process
		t.Skip("only Linux lists its mappings")
	}
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Skip("no list of mappings:", err)
	}
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		var perms string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &perms); err == nil && from <= addr && addr < to {
			return perms
		}
	}
	return ""
}

func TestCodeIsReadOnlyAndFreed(t *testing.T) {
	var funcs []*Func
	var addrs []uintptr
	for range 40 {
		f := load(t, 8)
		funcs, addrs = append(funcs, f), append(addrs, uintptr(unsafe.Pointer(&f.code[0])))
	}
	isExecutable := func(addr uintptr) bool { return protection(t, addr) == "r-xp" }
	for _, addr := range addrs {
		if !isExecutable(addr) {
			t.Errorf("the code's permissions are %q", protection(t, addr))
		}
	}
	// One function outlives its neighbours, and holds on to no more than a chunk.
	survivor := funcs[len(funcs)/2]
	awaitFewer := func(limit int) {
		for range 1000 {
			runtime.GC()
			runtime.Gosched()
			if addrs = slices.DeleteFunc(addrs, func(addr uintptr) bool { return !isExecutable(addr) }); len(addrs) <= limit {
				return
			}
		}
		t.Fatalf("%d functions are still mapped, want at most %d", len(addrs), limit)
	}
	awaitFewer(max(maxChunk/os.Getpagesize(), 1))
	args := [2]int{7, 0}
	if survivor.Call(unsafe.Pointer(&args)); args[1] != 7 {
		t.Errorf("got %d, want 7", args[1])
	}
	awaitFewer(0)
}
