package qemu

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"

	"github.com/weftsimd/weft/internal/mach"
)

// Machine code runs in a guest process, which has none of the compiler in it and so is quick to build.
// A guest ends when this process closes its input, by ending.

// A Call is one run of machine code for package jit. A pointer, in Block or in a buffer, is given as
// one more than the number of a buffer in its upper half and an offset in its lower, or as zero.
type Call struct {
	Code   []byte
	Frame  int
	Layout mach.Layout
	AtEnd  bool // a guard page is just after each buffer, not just before it
	Memory
	HoldsPointers []bool // by buffer
}

// Memory is what a run reads and changes.
type Memory struct {
	Block   []byte
	Buffers [][]byte
}

type guest struct {
	cmd     *exec.Cmd
	input   io.Closer
	calls   *gob.Encoder
	replies *gob.Decoder
	stderr  bytes.Buffer
}

var idle struct {
	sync.Mutex
	guests []*guest
}

func takeGuest() (*guest, error) {
	idle.Lock()
	defer idle.Unlock()
	if n := len(idle.guests); n > 0 {
		g := idle.guests[n-1]
		idle.guests = idle.guests[:n-1]
		return g, nil
	}
	g := &guest{cmd: Go("run", "github.com/weftsimd/weft/internal/qemu/guest")}
	g.cmd.Stderr = &g.stderr
	in, errIn := g.cmd.StdinPipe()
	out, errOut := g.cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	g.input, g.calls, g.replies = in, gob.NewEncoder(in), gob.NewDecoder(bufio.NewReader(out))
	return g, g.cmd.Start()
}

// Run makes the call, and returns the memory that it leaves. Code that faults is an error.
func (c *Call) Run() (after Memory, err error) {
	g, err := takeGuest()
	if err != nil {
		return after, err
	}
	if err = g.calls.Encode(c); err == nil {
		err = g.replies.Decode(&after)
	}
	if err != nil {
		err = errors.Join(err, g.input.Close(), g.cmd.Wait())
		return after, fmt.Errorf("the emulator stopped: %w\n%.600s", err, &g.stderr)
	}
	idle.Lock()
	defer idle.Unlock()
	idle.guests = append(idle.guests, g)
	return after, nil
}
