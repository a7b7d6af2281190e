package irrun

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"sync"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/qemu"
	"github.com/weftsimd/weft/internal/regalloc"
)

// On other machines, arm64 code runs in a guest process under qemu. Only that is emulated: compiling
// and interpreting stay here. A guest ends when this process closes its input, by ending.

func isEmulated(t *backend.Tier) bool {
	return t.GOARCH == "arm64" && runtime.GOARCH != "arm64" && qemu.Missing() == nil
}

// A request asks a guest for one run. It is also the program to run.
type request struct {
	Bytes      []byte
	FrameBytes int
	Slots      mach.Layout
	Call       Call
	AtEnd      bool
}

func (r *request) Code() []byte            { return r.Bytes }
func (r *request) Frame() int              { return r.FrameBytes }
func (r *request) Layout() mach.Layout     { return r.Slots }
func (r *request) Traffic() regalloc.Stats { return regalloc.Stats{} }

// Serve is the whole of a guest: it answers requests until there are no more.
func Serve(in io.Reader, out io.Writer) error {
	requests, outcomes := gob.NewDecoder(in), gob.NewEncoder(out)
	var loaded []byte
	var fn *jit.Func
	for {
		var r request
		err := requests.Decode(&r)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !slices.Equal(r.Bytes, loaded) {
			if fn, err = jit.Load(r.Bytes, r.FrameBytes); err != nil {
				return err
			}
			loaded = r.Bytes
		}
		outcome, err := build{code: &r, fn: fn}.run(r.Call, r.AtEnd)
		if err == nil {
			err = outcomes.Encode(outcome)
		}
		if err != nil {
			return err
		}
	}
}

type guest struct {
	cmd      *exec.Cmd
	input    io.Closer
	requests *gob.Encoder
	outcomes *gob.Decoder
	stderr   bytes.Buffer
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
	g := &guest{cmd: qemu.Go("run", "github.com/weftsimd/weft/internal/irrun/guest")}
	g.cmd.Stderr = &g.stderr
	in, errIn := g.cmd.StdinPipe()
	out, errOut := g.cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	g.input, g.requests, g.outcomes = in, gob.NewEncoder(in), gob.NewDecoder(bufio.NewReader(out))
	return g, g.cmd.Start()
}

// runInGuest is run, for code that this machine can only emulate. Code that faults is an error.
func (b build) runInGuest(c Call, atEnd bool) (out Outcome, err error) {
	g, err := takeGuest()
	if err != nil {
		return out, err
	}
	if err = g.requests.Encode(request{b.code.Code(), b.code.Frame(), b.code.Layout(), c, atEnd}); err == nil {
		err = g.outcomes.Decode(&out)
	}
	if err != nil {
		err = errors.Join(err, g.input.Close(), g.cmd.Wait())
		return out, fmt.Errorf("the emulator stopped: %w\n%.600s", err, &g.stderr)
	}
	idle.Lock()
	defer idle.Unlock()
	idle.guests = append(idle.guests, g)
	return out, nil
}
