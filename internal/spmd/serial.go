package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// maxUnrolledSerial is the longest serial part that is written out once for each lane.
const maxUnrolledSerial = 6

// runSerially runs the serial part for one lane after another. Vectors pass in and out through the frame.
func (s *step) runSerially(part []ir.Value) {
	f, b := s.f, s.b
	if len(part) == 0 || !b.Reachable() || s.setBits(part) {
		return
	}
	b.Pos = f.At(part[0]).Pos
	sp := &serialPart{step: s, part: part, inputs: map[ir.Value]ir.Value{}}
	for _, v := range s.values {
		if !s.serial[v] {
			continue
		}
		for _, x := range s.loop.inputs(v) {
			sp.stage(x)
		}
		outside := func(user ir.Value) bool { return !s.serial[user] }
		if f.Type(v).Elem != ir.Void && (slices.ContainsFunc(s.readers(v), outside) || slices.Contains(s.next(), v)) {
			sp.outputs, sp.buffers = append(sp.outputs, v), append(sp.buffers, b.Local(s.lanes*f.Type(v).InMemory().Elem.Size()))
		}
	}
	if sp.guard = sp.commonMask(); sp.guard == ir.None {
		sp.runAll()
	} else {
		sp.runGuarded()
	}
	for i, v := range sp.outputs {
		x := b.Load(f.Type(v).InMemory().Elem.Vector(s.lanes), ir.Address{Buffer: sp.buffers[i]}, ir.None)
		if f.Type(v).Elem == ir.Bool {
			x = b.DoConst(ir.Ne, x, 0)
		}
		s.c.Set(v, x)
	}
}

type serialPart struct {
	*step
	part             []ir.Value
	inputs           map[ir.Value]ir.Value // the buffer that holds each; for a Bool, its bits
	staged           []ir.Value
	outputs, buffers []ir.Value
	guard            ir.Value // a mask that is true in every lane that runs, if there is one
}

func (sp *serialPart) runAll() {
	b := sp.b
	if sp.count == ir.None && len(sp.part) <= maxUnrolledSerial && !slices.ContainsFunc(sp.part, sp.isRegion) {
		for k := range sp.lanes {
			sp.runLane(b.I64(int64(k)))
		}
		return
	}
	_, k, _ := b.For(ir.For, ir.Brief, b.I64(0), sp.iterations())
	sp.runLane(k)
	b.End()
}

func (sp *serialPart) isRegion(v ir.Value) bool { return sp.f.Op(v).IsRegion() }

// commonMask returns the varying mask without which the part has no effect, as in a histogram under a condition, or None.
func (sp *serialPart) commonMask() (mask ir.Value) {
	for _, v := range sp.part {
		switch op := sp.f.Op(v); {
		case op.IsMemory() && (mask == ir.None || mask == sp.f.Arg(v, ir.ArgMask)):
			mask = sp.f.Arg(v, ir.ArgMask)
		case !op.IsPure():
			return ir.None
		}
	}
	return choose(len(sp.outputs) == 0 && sp.shapes.Varies(mask) && !sp.serial[mask], mask, ir.None)
}

// runGuarded visits only the lanes of the guard. That takes one branch that cannot be predicted, not one for each access.
func (sp *serialPart) runGuarded() {
	b := sp.b
	set := b.Do(ir.MaskBits, sp.on(sp.guard))
	b.If(b.Do(ir.And, b.Bool(sp.count == ir.None), b.DoConst(ir.Eq, set, int64(^uint64(0)>>(64-sp.lanes)))), 0)
	sp.runAll()
	b.Else()
	loop, _, rest := b.For(ir.For, ir.Brief, b.I64(0), b.Do(ir.PopCount, set), set)
	sp.runLane(b.Do(ir.TrailingZeros, rest[0]))
	b.Continue(loop, b.Do(ir.And, rest[0], b.DoConst(ir.Sub, rest[0], 1)))
	b.End()
	b.End()
}

// stage makes the lanes of v available one at a time, if it comes from outside the serial part.
// Extending a scalar as it is loaded costs nothing, so it is the narrow vector that is kept.
func (sp *serialPart) stage(v ir.Value) {
	f, b := sp.f, sp.b
	if sp.serial[v] || sp.shapes.IsUniform(v) || slices.Contains(sp.staged, v) {
		return
	}
	switch op := f.Op(v); {
	case !sp.shapes.Varies(v):
	case op.IsExtension():
		sp.stage(f.Arg(v, 0))
	case f.Type(v).Elem == ir.Bool:
		sp.inputs[v] = b.Do(ir.MaskBits, sp.vector(v))
	default:
		sp.inputs[v] = b.Local(sp.lanes * f.Type(v).Size())
		b.Store(ir.Address{Buffer: sp.inputs[v]}, sp.vector(v), ir.None)
	}
	sp.staged = append(sp.staged, v)
}

func (sp *serialPart) runLane(k ir.Value) {
	f, b, c := sp.f, sp.b, sp.c.Fork()
	element := func(buffer ir.Value, e ir.Elem) ir.Address {
		return ir.Address{Buffer: buffer, Index: k, Scale: int64(e.Size())}
	}
	for _, v := range sp.staged {
		switch t, held := f.Type(v), sp.inputs[v]; {
		case v == sp.guard:
			c.Set(v, b.Bool(true))
		case !sp.shapes.Varies(v):
			c.Set(v, sp.lane(v, k))
		case held == ir.None:
			c.Copy(v)
		case t.Elem == ir.Bool:
			c.Set(v, bitOf(b, held, k))
		default:
			c.Set(v, b.Load(t, element(held, t.Elem), ir.None))
		}
	}
	c.Hook = sp.scalar
	c.Body(sp.part)
	for i, v := range sp.outputs {
		if !b.Reachable() {
			return
		}
		x, e := c.Get(v), f.Type(v).InMemory().Elem
		if f.Type(v).Elem == ir.Bool {
			x = b.Do(ir.Select, x, b.Const(e.Scalar(), 1), b.Zero(e.Scalar()))
		}
		b.Store(element(sp.buffers[i], e), x, ir.None)
	}
}

// scalar is the hook that copies predicated code for a single lane.
func (sp *serialPart) scalar(c *ir.Copier, v ir.Value) bool {
	f, b := sp.f, sp.b
	switch op := f.Op(v); {
	case sp.isCheck(v):
		return sp.verified[v]
	case op == ir.Any:
		c.Set(v, c.Get(f.Arg(v, 0)))
	case op.IsMemory():
		in := c.Mapped(v)
		mask := in.Args[ir.ArgMask]
		in.Args[ir.ArgMask] = b.Bool(true)
		result := func(x ir.Value) []ir.Value { return choose(op == ir.Load, []ir.Value{x}, nil) }
		c.SetAll([]ir.Value{v}, b.IfElse(mask, 0,
			func() []ir.Value { return result(b.Emit(in)) },
			func() []ir.Value { return result(b.Zero(f.Accessed(v))) }))
	default:
		return false
	}
	return true
}
