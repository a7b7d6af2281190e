package tgsi

import (
	"slices"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// A translator emits a program once.
type translator struct {
	*gpu.Emitter
	*program

	// words holds each slot as an F32, an I32, or a Bool that stands for all ones or none.
	words  []ir.Value
	arrays map[*bank]*[channels]gpu.Array
	wide   map[[2]ir.Value]ir.Value // the 64-bit numbers that pairs of words were split from
	table  string                   // the immediates, channel by channel, once an address has chosen among them
	open   []scope
}

// A scope is a region that is being emitted.
type scope struct {
	*instruction
	label ir.Value // its region in the IR
}

func (p *program) emit(e *gpu.Emitter) error {
	t := &translator{Emitter: e, program: p, words: slices.Repeat([]ir.Value{e.F32(0)}, p.slots)}
	t.arrays, t.wide = map[*bank]*[channels]gpu.Array{}, map[[2]ir.Value]ir.Value{}
	for _, b := range p.banks {
		t.arrays[b] = new([channels]gpu.Array)
		for c := range channels {
			if b.written.has(c) {
				t.arrays[b][c] = e.NewArray(b.len())
				t.arrays[b][c].Clear()
			}
		}
	}
	t.eachChannel(inputs, func(o *operand, r *register, c int) {
		if r.builtin != nil {
			t.write(o, c, r.builtin(e, c))
		} else {
			t.write(o, c, e.Input(r.port, c))
		}
	})
	// The rest of the words are not wanted once main ends.
	main := *p.main
	main.details = &details{body: p.main.body}
	t.eachChannel(outputs, func(o *operand, _ *register, c int) {
		if o.bank() == nil {
			main.writes = append(main.writes, column{o.slot(c), ir.F32})
		}
	})
	t.block(&main)
	for number, r := range p.files[outputs].registers {
		for c := 0; r != nil && c < channels && e.Reachable(); c++ {
			x := e.F32(0)
			if o := (&operand{file: &p.files[outputs], number: int32(number)}); r.slot != 0 || o.bank() != nil {
				x = t.as(ir.F32, t.read(o, c, ir.F32))
			}
			e.Output(r.port, c, x)
		}
	}
	return nil
}

// eachChannel visits the registers of a file that the shader may touch.
func (t *translator) eachChannel(kind fileKind, visit func(o *operand, r *register, channel int)) {
	f := &t.files[kind]
	for number, r := range f.registers {
		for c := 0; r != nil && (r.slot != 0 || f.whole != nil) && c < channels; c++ {
			visit(&operand{file: f, number: int32(number)}, r, c)
		}
	}
}

func (t *translator) list(body []*instruction) {
	for _, in := range body {
		if !t.Reachable() {
			return
		}
		t.Pos = t.Pool.PosOf(in.pos.in(t.name))
		switch first := (operands{translator: t, in: in}); in.flow {
		case straight:
			t.compute(in)
		case branch:
			t.branch(in, in.emit(first))
		case loop:
			t.loop(in)
		case choice:
			t.choose(in, first.x())
		case call:
			t.block(in.callee)
		case leave:
			t.leave(t.enclosing(loop, choice))
		case repeat:
			s := t.enclosing(loop)
			t.Continue(s.label, t.row(s.writes)...)
		case back:
			t.leave(t.enclosing(subroutine))
		case end:
			t.leave(t.open[0])
		}
	}
}

func (t *translator) enclosing(flows ...flow) scope {
	i := len(t.open) - 1
	for !slices.Contains(flows, t.open[i].flow) {
		i--
	}
	return t.open[i]
}

// row returns the words of some columns, each in its column's type.
func (t *translator) row(columns []column) []ir.Value {
	if !t.Reachable() {
		return nil
	}
	row := make([]ir.Value, len(columns))
	for i, c := range columns {
		row[i] = t.as(c.elem, t.words[c.slot])
	}
	return row
}

func (t *translator) setRow(columns []column, row []ir.Value) {
	for i, x := range row {
		t.words[columns[i].slot] = x
	}
}

func (t *translator) leave(s scope) { t.Break(s.label, t.row(s.writes)...) }

func (t *translator) enter(in *instruction, region ir.Value) scope {
	t.open = append(t.open, scope{in, region})
	return t.open[len(t.open)-1]
}

func (t *translator) exit(s scope) {
	t.open = t.open[:len(t.open)-1]
	t.setRow(s.writes, t.End())
}

func (t *translator) block(in *instruction) {
	s := t.enter(in, t.Block())
	t.list(in.body)
	t.leave(s)
	t.exit(s)
}

func (t *translator) branch(in *instruction, cond ir.Value) {
	before := t.row(in.writes)
	s := t.enter(in, t.If(cond, 0))
	t.setRow(in.writes, before)
	t.list(in.body)
	t.leave(s)
	t.Else()
	t.setRow(in.writes, before)
	t.list(in.otherwise)
	t.leave(s)
	t.exit(s)
}

func (t *translator) loop(in *instruction) {
	region, params := t.Loop(t.row(in.writes)...)
	s := t.enter(in, region)
	t.setRow(in.writes, params)
	t.BeginTrip()
	t.list(in.body)
	t.Continue(region, t.row(in.writes)...)
	t.exit(s)
}

// choose emits a SWITCH as one branch after another. Each runs if it matches, or the one before it fell through.
func (t *translator) choose(in *instruction, selector ir.Value) {
	s := t.enter(in, t.Block())
	matches, none := make([]ir.Value, len(in.body)), t.Bool(true)
	for i, option := range in.body {
		if len(option.operands) > 0 {
			matches[i] = t.Do(ir.Eq, selector, operands{translator: t, in: option}.x())
			none = t.Do(ir.AndNot, none, matches[i])
		}
	}
	running := t.Bool(false)
	for i, option := range in.body {
		if !t.Reachable() {
			break
		}
		if matches[i] == ir.None {
			matches[i] = none
		}
		running = t.Do(ir.Or, running, matches[i])
		t.branch(option, running)
		if n := len(option.body); n > 0 && option.body[n-1].flow == leave {
			running = t.Bool(false)
		}
	}
	t.leave(s)
	t.exit(s)
}

// compute emits an instruction that does not steer. It reads all its sources before it writes.
func (t *translator) compute(in *instruction) {
	dst := in.dst()
	if len(dst) == 0 {
		in.emit(operands{translator: t, in: in})
		return
	}
	var results [2][channels]ir.Value
	var whole gpu.Colour
	if in.texture != nil {
		whole = in.texture(operands{translator: t, in: in})
	}
	for i := range dst {
		for c := range channels {
			if !dst[i].mask.has(c) {
				continue
			}
			x := whole[c]
			if in.texture == nil {
				x = in.emit(operands{t, in, i, c})
			}
			if in.saturate && i == 0 {
				if t.Type(x).Elem != ir.F64 {
					x = t.as(ir.F32, x)
				}
				x = t.Saturate(x)
			}
			if t.Type(x).Size() == 8 {
				halves := [2]ir.Value{t.Half(x, 0), t.Half(x, 1)}
				t.wide[halves], x = x, halves[c%2]
			}
			results[i][c] = x
		}
	}
	var places [2]gpu.Place
	for i := range dst {
		places[i] = t.place(&dst[i])
	}
	for i := range dst {
		for c, x := range results[i] {
			if x != ir.None {
				t.writeAt(&dst[i], places[i], c, x)
			}
		}
	}
}
