package spmd

import (
	"cmp"

	"github.com/weftsimd/weft/internal/ir"
)

// This file computes a varying value in all lanes: by the same op on vectors, unless there is a shorter way.

func (s *step) lanewise(v ir.Value) ir.Value {
	f, in := s.f, s.f.At(v)
	if in.Type.Elem.IsFloat() && in.Op != ir.IToF {
		return s.b.Emit(s.widened(v))
	}
	if class := s.classes[v]; class != nil && s.lanes >= lookupLanes {
		return s.inClass(class)
	}
	if x := cmp.Or(s.fromRamp(v), s.between(v), s.testBit(v), s.joined(v), s.weigh(v), s.divideCounter(v)); x != ir.None {
		return x
	} else if x := s.divideSmall(v); x != ir.None {
		return x
	}
	if x, to := in.Args[0], in.Type.Elem; in.Op == ir.IToF && f.Type(x) == i64 && !s.target.Converts(in.Op, ir.I64.Vector(s.lanes), to) {
		if !s.shapes.Varies(x) {
			return s.counterToFloat(x, to)
		}
		if to == ir.F32 && !f.Range(x).FitsSigned(ir.I32) {
			return s.wideToFloat(s.vector(x))
		}
	}
	return s.b.Emit(s.widened(v))
}

// widened returns v's instruction with vectors for its operands and result.
func (s *step) widened(v ir.Value) ir.Instr {
	in := *s.f.At(v)
	in.Type = in.Type.Elem.Vector(s.lanes)
	for i, a := range in.Args[:in.Op.Arity()] {
		in.Args[i] = s.vector(a)
	}
	return in
}

// counterToFloat converts an affine I64 by way of I32 where all its lanes fit, as they nearly always do.
func (s *step) counterToFloat(v ir.Value, to ir.Elem) ir.Value {
	b, first, stride := s.b, s.c.Get(v), s.shapes.Of(v).Stride
	fits := b.DoConst(ir.LtU, b.DoConst(ir.Add, first, 1<<30), choose[int64](-maxStride < stride && stride < maxStride, 1<<31, 0))
	return b.IfElse(fits, ir.Likely, func() []ir.Value {
		lanes := b.Do(ir.Add, b.Splat(b.Convert(ir.Narrow, ir.I32, first), s.lanes), b.Ramp(ir.I32.Vector(s.lanes), stride))
		return []ir.Value{b.Convert(ir.IToF, to, lanes)}
	}, func() []ir.Value {
		floats := ir.Address{Buffer: b.Local(s.lanes * to.Size())}
		_, k, _ := b.For(ir.For, ir.Brief, b.I64(0), b.I64(int64(s.lanes)))
		b.Store(ir.Address{Buffer: floats.Buffer, Index: k, Scale: int64(to.Size())}, b.Convert(ir.IToF, to, s.lane(v, k)), ir.None)
		b.End()
		return []ir.Value{b.Load(to.Vector(s.lanes), floats, ir.None)}
	})[0]
}

// wideToFloat does likewise for any vector of I64 that becomes F32, where rounding just once takes a dozen instructions.
func (s *step) wideToFloat(x ir.Value) ir.Value {
	b := s.b
	convert := func(x ir.Value) []ir.Value { return []ir.Value{b.Convert(ir.IToF, ir.F32, x)} }
	excess := b.DoConst(ir.ShrU, b.DoConst(ir.Add, x, 1<<31), 32)
	return b.IfElse(s.anyLane(b.DoConst(ir.Ne, excess, 0)), ir.Unlikely,
		func() []ir.Value { return convert(x) },
		func() []ir.Value { return convert(b.Convert(ir.Narrow, ir.I32, x)) })[0]
}

// fromRamp computes an op on an affine and a uniform integer from scalars and the lanes' numbers,
// where that needs less than the affine value's own vector would.
func (s *step) fromRamp(v ir.Value) ir.Value {
	f, b, op := s.f, s.b, s.f.Op(v)
	x, y := f.Arg(v, 0), f.Arg(v, 1)
	if op != ir.Mul && !(ir.Eq <= op && op <= ir.LeU) || s.shapes.Varies(x) || s.shapes.Varies(y) {
		return ir.None
	}
	t, dx, dy := f.Type(x).Elem.Vector(s.lanes), s.shapes.Of(x).Stride, s.shapes.Of(y).Stride
	if op == ir.Mul {
		if dx != 0 && dy != 0 {
			return ir.None
		}
		steps := b.Do(ir.Mul, b.Ramp(t, dx+dy), b.Splat(s.c.Get(choose(dx == 0, x, y)), s.lanes))
		return b.Do(ir.Add, b.Splat(b.Do(ir.Mul, s.c.Get(x), s.c.Get(y)), s.lanes), steps)
	}
	// Where neither side can wrap, lane k compares k*(dx-dy) with y-x, which may be clamped.
	lowest := choose[int64](op == ir.LtU || op == ir.LeU, 0, -1<<61)
	modest := func(v ir.Value) bool { return f.Range(v).Min >= lowest && f.Range(v).Max < 1<<61 }
	if t.Elem != ir.I64 || !modest(x) || !modest(y) || max(dx, -dx, dy, -dy) >= maxStride {
		return ir.None
	}
	e, reach := s.laneElem(), max(dx-dy, dy-dx)*int64(s.lanes-1)+1
	for reach >= int64(e.SignBit()) {
		e++
	}
	gap := b.DoConst(ir.MaxS, b.DoConst(ir.MinS, b.Do(ir.Sub, s.c.Get(y), s.c.Get(x)), reach), -reach)
	op = choose(op == ir.LtU, ir.LtS, choose(op == ir.LeU, ir.LeS, op))
	return b.Do(op, b.Ramp(e.Vector(s.lanes), dx-dy), b.Splat(b.Convert(ir.Narrow, e, gap), s.lanes))
}

// between tests an integer against two uniform bounds by one comparison. If neither is strict, that cannot
// stand for an empty range, and so only pays where the comparison takes a mask as well.
func (s *step) between(v ir.Value) ir.Value {
	f, b := s.f, s.b
	// A narrower stage makes too few steps to pay for preparing the bounds.
	if f.Type(v).Elem != ir.Bool || f.Op(v) != ir.And || s.lanes < s.stages[0].lanes || s.serial.hasAny(f.Args(v)...) {
		return ir.None
	}
	above, below := f.At(f.Arg(v, 0)), f.At(f.Arg(v, 1))
	if above.Args[1] != below.Args[0] || !s.shapes.Varies(above.Args[1]) {
		above, below = below, above
	}
	lo, x, hi := above.Args[0], above.Args[1], below.Args[1]
	less := min(above.Op, below.Op)
	areAlike := (less == ir.LtS || less == ir.LtU) && max(above.Op, below.Op) <= less+1 // each < is followed by its <=
	areLoose := (less == ir.LeS || less == ir.LeU) && above.Op == below.Op && s.target.MaskRegs > 0
	if !areAlike && !areLoose || x != below.Args[0] || !s.shapes.Varies(x) || !s.isInvariant(lo) || !s.isInvariant(hi) {
		return ir.None
	}
	lo, hi = s.c.Get(lo), s.c.Get(hi)
	if areLoose {
		within := b.Do(ir.LeU, b.Do(ir.Sub, s.vector(x), b.Splat(lo, s.lanes)), b.Splat(b.Do(ir.Sub, hi, lo), s.lanes))
		return b.Do(ir.And, within, b.Splat(b.Do(less, lo, hi), s.lanes))
	}
	t := b.Type(lo)
	count := b.DoConst(ir.Sub, b.Do(ir.Sub, hi, lo), choose[int64](above.Op == below.Op, 1, 0))
	count = b.Do(ir.Select, b.Do(less, lo, hi), count, b.Zero(t))
	// Flipping both signs makes the unsigned comparison a signed one, which every target has.
	sign := int64(t.Elem.SignBit())
	first := b.DoConst(ir.Add, lo, sign+choose[int64](above.Op == less, 1, 0))
	return b.Do(ir.LtS, b.Do(ir.Sub, s.vector(x), b.Splat(first, s.lanes)), b.Splat(b.DoConst(ir.Add, count, sign), s.lanes))
}
