package amd64

import (
	"bufio"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"flag"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/mach"
)

// The random tests can write down the functions that this CPU cannot run, for TestReplay to run under an
// emulator, which would take far too long to compile them. The command internal/emulator does both.

var recordTo = flag.String("record", "", "the `file` to write the functions to that this CPU cannot run")

type recordedFunc struct {
	Text    string
	Code    []byte
	Frame   int
	Layout  mach.Layout
	Results []shape
	Trials  []recordedTrial
}

type recordedTrial struct {
	Args   [][]ir.Bits
	Digest uint32
}

// recordedMemory is what every recorded trial starts from.
var recordedMemory = randomBytes(rand.New(rand.NewPCG(27, 28)), memoryBytes)

var recorder *gob.Encoder // its file stays open until the process ends

func (m maker) record(t *testing.T, l loaded, trials int) {
	if *recordTo == "" {
		return
	}
	if recorder == nil {
		file, err := os.Create(*recordTo)
		if err != nil {
			t.Fatal(err)
		}
		recorder = gob.NewEncoder(file)
	}
	r := recordedFunc{l.f.String(), l.p.Code(), l.p.Frame(), l.p.Layout(), shapesOf(l.f.Results), nil}
	for range min(trials, 2) {
		args := m.arguments(l.f)
		r.Trials = append(r.Trials, recordedTrial{args, interpret(t, l.f, recordedMemory, args).digest()})
	}
	if err := recorder.Encode(r); err != nil {
		t.Fatal(err)
	}
}

func (o outcome) digest() uint32 {
	var data []byte
	for _, lanes := range append(o.results, []ir.Bits{ir.Bits(o.trap.Code), ir.Bits(o.trap.X), ir.Bits(o.trap.Y)}) {
		for _, x := range lanes {
			data = binary.LittleEndian.AppendUint64(data, x)
		}
	}
	sum := crc32.ChecksumIEEE(data)
	for _, memory := range o.memory {
		sum = crc32.Update(sum, crc32.IEEETable, memory)
	}
	return sum
}

func TestReplay(t *testing.T) {
	file, err := os.Open("testdata/amd64.functions")
	if errors.Is(err, os.ErrNotExist) {
		t.Skip("nothing has been recorded")
	} else if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	const maxFailures = 20
	for funcs, failures := gob.NewDecoder(bufio.NewReader(file)), 0; failures < maxFailures; {
		var r recordedFunc
		if err := funcs.Decode(&r); err == io.EOF {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		code, err := jit.Load(r.Code, r.Frame)
		if err != nil {
			t.Fatal(err)
		}
		for _, trial := range r.Trials {
			if got := execute(code, r.Layout, r.Results, recordedMemory, trial.Args); got.digest() != trial.Digest {
				t.Errorf("the interpreter disagrees for %x, where the code returns %x:\n%s", trial.Args, got.results, r.Text)
				failures++
				break
			}
		}
	}
}
