package irrun

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/mach"
)

// A Recording is machine code, with calls to make to it and what must come of them. It is plain data,
// to be sent to a machine that has the CPU for the code but is too slow to compile or interpret.
type Recording struct {
	Name    string
	Builds  []RecordedBuild
	Results []ir.Elem
	Calls   []Call
	Wants   []Outcome
}

// A RecordedBuild is machine code as data.
type RecordedBuild struct {
	Name      string
	Bytes     []byte
	FrameSize int
	Slots     mach.Layout
}

func (b RecordedBuild) Code() []byte        { return b.Bytes }
func (b RecordedBuild) Frame() int          { return b.FrameSize }
func (b RecordedBuild) Layout() mach.Layout { return b.Slots }

// Record returns the calls, ready for Replay. They expect what the legal IR does, down to the values that a
// trap reports. If that is not what the source does, the error is the *Failure that Check finds.
func (p *Program) Record(name string, calls []Call) (*Recording, error) {
	r := &Recording{Name: name}
	for _, b := range p.builds {
		r.Builds = append(r.Builds, RecordedBuild{b.name, b.code.Code(), b.code.Frame(), b.code.Layout()})
	}
	for _, t := range p.legal().Results {
		r.Results = append(r.Results, t.Elem)
	}
	for _, c := range calls {
		want, err := Interpret(p.Source, c)
		if err != nil {
			return nil, err
		}
		got, err := callThroughMemory(p.Source, c, func(c Call) (Outcome, error) {
			out, err := Interpret(p.legal(), c)
			r.Calls, r.Wants = append(r.Calls, c), append(r.Wants, out)
			out.Results = append([][]ir.Bits(nil), out.Results...) // the caller inserts into it
			return out, err
		})
		if err != nil || Compare(p.Source, got, want) != nil {
			return nil, p.Check(c, want)
		}
	}
	return r, nil
}

// Replay runs each build as Check would. This machine must have the CPU that it was compiled for.
func (r *Recording) Replay() (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = errors.Join(err, fmt.Errorf("%s: %v", r.Name, fault))
		}
	}()
	var signature ir.Func
	for _, e := range r.Results {
		signature.Results = append(signature.Results, e.Scalar())
	}
	for _, code := range r.Builds {
		b := build{code: code}
		if b.fn, err = jit.Load(code.Bytes, code.FrameSize); err != nil {
			return err
		}
		for i, c := range r.Calls {
			for _, atEnd := range []bool{true, false} {
				got, err := b.run(c, atEnd)
				if err == nil {
					err = Compare(&signature, got, r.Wants[i])
				}
				if err != nil {
					return fmt.Errorf("%s: %s, call %d: %w", r.Name, code.Name, i+1, err)
				}
			}
		}
	}
	return nil
}
