// Package interp runs IR at any stage of compilation. It is the reference: every pass and every back
// end must agree with it. It favours being plainly right over being fast.
package interp

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A Trap is a failed check: the code and the two values that it reports.
type Trap struct{ Code, X, Y int64 }

func (t Trap) Error() string { return fmt.Sprintf("trap %d (%d, %d)", t.Code, t.X, t.Y) }

// ErrTooLong is returned when a function has run more instructions than it was allowed.
var ErrTooLong = errors.New("interp: too many steps")

// Run calls f with the lanes of each argument, and returns those of each result. Pointers are
// addresses in memory, which may be nil if there are none. If maxSteps is above zero it limits the
// instructions run. The error is a Trap, ErrTooLong, or an access that the IR should not have made.
func Run(f *ir.Func, memory *Memory, maxSteps int, args ...[]ir.Bits) ([][]ir.Bits, error) {
	if !slices.EqualFunc(args, f.Params, func(a []ir.Bits, p ir.Value) bool { return len(a) == f.Type(p).Lanes() }) {
		return nil, fmt.Errorf("interp: the arguments do not fit %v", f.Types(f.Params))
	}
	if memory == nil {
		memory = new(Memory)
	}
	defer func(n int) { memory.objects = memory.objects[:n] }(len(memory.objects))
	m := &machine{f: f, memory: memory, steps: maxSteps, values: make([][]ir.Bits, f.NumValues())}
	for v := range ir.Value(f.NumValues()) {
		if f.IsConst(v) {
			m.values[v] = f.Lanes(v)
		}
	}
	m.assign(f.Params, args)
	out := m.body(f.Body)
	return out.args, out.err
}

type machine struct {
	f        *ir.Func
	memory   *Memory
	values   [][]ir.Bits // lanes are never changed once they are set
	steps    int
	attempts int
	journal  []overwritten
}

// An exit is how control leaves a body.
type exit struct {
	op     ir.Op // a jump, Require, or Invalid with err
	target ir.Value
	args   [][]ir.Bits
	err    error
}

func (m *machine) scalar(v ir.Value) ir.Bits { return m.values[v][0] }

func (m *machine) set(v ir.Value, x ir.Bits) { m.values[v] = []ir.Bits{x} }

func (m *machine) read(vs []ir.Value) [][]ir.Bits {
	out := make([][]ir.Bits, len(vs))
	for i, v := range vs {
		out[i] = m.values[v]
	}
	return out
}

func (m *machine) assign(vs []ir.Value, lanes [][]ir.Bits) {
	for i, v := range vs {
		m.values[v] = lanes[i]
	}
}

func (m *machine) body(body []ir.Value) exit {
	f := m.f
	for _, v := range body {
		if m.steps--; m.steps == 0 {
			return exit{err: ErrTooLong}
		}
		if host := m.memory.Host; host != nil && m.steps%pollSteps == 0 && !host.Poll() {
			return exit{err: ErrTooLong}
		}
		switch in := f.At(v); {
		case in.Op.IsJump():
			return exit{op: in.Op, target: f.Target(v), args: m.read(f.Args(v))}
		case in.Op.IsRegion():
			out := m.region(v)
			if out.op != ir.Break || out.target != v {
				return out
			}
			m.assign(f.Region(v).Results, out.args)
		case in.Op.IsMemory():
			if err := m.access(v); err != nil {
				return exit{err: fmt.Errorf("interp: %w\n%s", err, f.Explain(v))}
			}
		case in.Op == ir.Check && m.scalar(in.Args[0]) == 0:
			return exit{err: Trap{in.Imm, int64(m.scalar(in.Args[1])), int64(m.scalar(in.Args[2]))}}
		case in.Op == ir.Require && m.scalar(in.Args[0]) == 0:
			return exit{op: ir.Require}
		case in.Op == ir.Peer:
			return exit{err: errors.New("interp: iterations have no peers until their loop is vectorised")}
		case !in.Op.HasEffect():
			m.compute(v, in)
		}
	}
	panic("interp: a body has no jump")
}

func (m *machine) compute(v ir.Value, in *ir.Instr) {
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.Local:
		if m.values[v] == nil {
			m.set(v, m.memory.Add(make([]byte, in.Imm)))
		}
		local, _ := m.memory.at(m.scalar(v), int(in.Imm))
		copy(local, bytes.Repeat([]byte{0xcd}, len(local)))
	case ir.Data:
		if m.values[v] == nil {
			m.set(v, m.memory.Add([]byte(m.f.Text(v))))
		}
	case ir.Span:
		m.values[v] = m.values[x]
	case ir.PtrAdd:
		m.set(v, m.scalar(x)+m.scalar(y))
	case ir.PtrDiff:
		m.set(v, m.scalar(x)-m.scalar(y))
	case ir.IsNil:
		if m.set(v, 0); m.scalar(x) == 0 {
			m.set(v, 1)
		}
	default:
		var args [ir.MaxArgs][]ir.Bits
		for i, a := range in.Args {
			args[i] = m.values[a]
		}
		m.values[v] = m.f.Eval(in, args)
	}
}

func (m *machine) region(v ir.Value) exit {
	r := m.f.Region(v)
	switch op := m.f.Op(v); {
	case op == ir.If && m.scalar(r.Args[0]) == 0:
		return m.body(r.Else)
	case op.IsCounted():
		return m.counted(v, op == ir.Attempt)
	}
	for args := m.read(r.Args); ; {
		m.assign(r.Params, args)
		out := m.body(r.Body)
		if out.op != ir.Continue || out.target != v {
			return out
		}
		args = out.args
	}
}

func (m *machine) counted(v ir.Value, attempt bool) exit {
	r := m.f.Region(v)
	params, first, _ := m.f.Carried(v)
	state, counter := m.read(first), int64(m.scalar(r.Args[0]))
	if attempt {
		m.attempts++
		defer func() { m.attempts-- }()
	}
	for ; counter < int64(m.scalar(r.Args[1])); counter++ {
		m.set(r.Params[0], ir.Bits(counter))
		m.assign(params, state)
		mark := len(m.journal)
		out := m.body(r.Body)
		if attempt && out.op == ir.Require {
			for _, store := range slices.Backward(m.journal[mark:]) {
				encode(store.bytes, store.old)
			}
			m.journal = m.journal[:mark]
			break
		}
		if out.op != ir.Continue || out.target != v {
			return out
		}
		state = out.args
	}
	if attempt {
		state = append([][]ir.Bits{{ir.Bits(counter)}}, state...)
	}
	return exit{op: ir.Break, target: v, args: state}
}
