package irrun

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/regalloc"
)

// A Program is a function at every stage of its compilation for one tier.
type Program struct {
	Source *ir.Func
	Tier   *backend.Tier
	Stages []Stage
	builds []build // with all registers, then with as few as will do
}

// A Stage is a function as a pass left it.
type Stage struct {
	Pass string
	Func *ir.Func
}

type build struct {
	name string
	code machineCode
	fn   *jit.Func // nil where machine code cannot run
}

// A Failure is a fault in the compiler, with the first stage that shows it.
type Failure struct {
	Stage string
	Err   error
	Func  *ir.Func // the IR that ran wrongly, or that the stage was given
}

func (f *Failure) Error() string { return fmt.Sprintf("%s: %v\n%v", f.Stage, f.Err, f.Func) }

// Compile is CompileFor the best tier that this machine has, or else AVX2.
func Compile(f *ir.Func) (*Program, error) {
	return CompileFor(f, cmp.Or(backend.Host(), backend.AVX2))
}

// CompileFor compiles f, which may take and return vectors, with the verifier and the register
// allocator's checker on. The error is a diag.Refusals or a *Failure.
func CompileFor(f *ir.Func, t *backend.Tier) (*Program, error) { return compileWith(f, t, false) }

// CompileCompact is CompileFor as it is done at run time: with fewer copies of each loop, and with
// each pass reusing the memory of those before it. So only the last stage is kept.
func CompileCompact(f *ir.Func, t *backend.Tier) (*Program, error) { return compileWith(f, t, true) }

func compileWith(f *ir.Func, t *backend.Tier, compact bool) (p *Program, err error) {
	p = &Program{Source: f, Tier: t}
	stage, last := "the first pass", f
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, panicSite())
		}
		if _, refused := err.(diag.Refusals); err != nil && !refused {
			err = &Failure{stage, err, last}
		}
	}()
	trace := func(pass string, f *ir.Func) {
		p.Stages, stage, last = append(p.Stages, Stage{pass, f}), "the pass after "+pass, f
	}
	options, registers := compile.Options{Target: t.Target, Verify: true, Trace: trace}, []int{0, regalloc.MinRegs}
	if compact {
		options.Compact, options.Trace, stage, registers = true, nil, "some compact pass", registers[:1]
	}
	legal, err := compile.Lower(throughMemory(f), options)
	if err != nil {
		return nil, err
	}
	if compact {
		trace("the compact passes", legal)
	}
	for _, regs := range registers {
		if stage = t.Name; regs != 0 {
			stage = fmt.Sprintf("%s with %d registers", t.Name, regs)
		}
		b := build{name: stage}
		if b.code, err = t.Compile(legal, regalloc.Options{Regs: regs, Check: true}); err != nil {
			return nil, err
		}
		if t.Runs() {
			if b.fn, err = jit.Load(b.code.Code(), b.code.Frame()); err != nil {
				return nil, err
			}
		}
		p.builds = append(p.builds, b)
	}
	return p, nil
}

// panicSite lists the innermost calls that led to the panic which is being recovered.
func panicSite() string {
	var calls [8]uintptr
	var text strings.Builder
	frames := runtime.CallersFrames(calls[:runtime.Callers(4, calls[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Fprintf(&text, "\t%s:%d\n", frame.File, frame.Line)
	}
	return text.String()
}

// machineCode is what every back end gives.
type machineCode interface {
	Layout() mach.Layout
	Frame() int
	Code() []byte
}

// Assembly returns the machine code as Go assembly.
func (p *Program) Assembly() string {
	return p.Tier.Assembly(p.Source.Name, p.builds[0].code.(backend.Program), nil)
}

func (p *Program) legal() *ir.Func { return p.Stages[len(p.Stages)-1].Func }

// Check makes the call after every pass and, where it can run or be emulated, as machine code. It returns a
// *Failure for the first outcome that is not want. Machine code that faults ends the process, so
// it runs last, when the interpreter has shown the IR to be sound.
func (p *Program) Check(c Call, want Outcome) error {
	check := func(stage string, f *ir.Func, run func(Call) (Outcome, error)) error {
		got, err := callThroughMemory(p.Source, c, run)
		if err == nil {
			err = Compare(p.Source, got, want)
		}
		if err != nil {
			return &Failure{stage, err, f}
		}
		return nil
	}
	for _, s := range p.Stages {
		if err := check(s.Pass, s.Func, func(c Call) (Outcome, error) { return Interpret(s.Func, c) }); err != nil {
			return err
		}
	}
	for _, b := range p.builds {
		for _, atEnd := range []bool{true, false} {
			run := b.run
			if b.fn == nil && isEmulated(p.Tier) {
				run = b.runInGuest
			} else if b.fn == nil {
				continue
			}
			if err := check(b.name, p.legal(), func(c Call) (Outcome, error) { return run(c, atEnd) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// run calls the code with a guard page just after each buffer, or else just before it.
func (b build) run(c Call, atEnd bool) (Outcome, error) {
	var l layout
	var starts []unsafe.Pointer
	for _, buffer := range c.Buffers {
		region, err := takeRegion(buffer.size())
		if err != nil {
			return Outcome{}, err
		}
		defer returnRegion(region)
		offset := 0
		if atEnd {
			offset = len(region) - buffer.size()
		}
		start := unsafe.Add(unsafe.Pointer(unsafe.SliceData(region)), offset)
		l.bytes, l.bases = append(l.bytes, region[offset:][:buffer.size()]), append(l.bases, ir.Bits(uintptr(start)))
		starts = append(starts, start)
	}
	l.fill(c.Buffers)
	slots := b.code.Layout()
	block := jit.NewBlock(slots)
	for i, slot := range slots.Params {
		if !slot.Pointer {
			block.Set(slot, c.Args[i]...)
		} else if buffer, offset := Pointee(c.Args[i][0]); buffer >= 0 {
			block.SetPointer(slot, unsafe.Add(starts[buffer], offset))
		}
	}
	b.fn.Call(block.Pointer())
	if t := slots.Traps; len(t) > 0 && block.Get(t[0]) != 0 {
		return Outcome{Trap: interp.Trap{Code: int64(block.Get(t[0])), X: int64(block.Get(t[1])), Y: int64(block.Get(t[2]))}}, nil
	}
	out := Outcome{Buffers: l.contents(c.Buffers)}
	for _, slot := range slots.Results {
		out.Results = append(out.Results, []ir.Bits{block.Get(slot)})
	}
	return out, nil
}
