package shape

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// ofScalar gives the shape of an instruction in a loop whose iterations are the lanes.
func (s *Shapes) ofScalar(v ir.Value) Shape {
	f := s.f
	switch f.Op(v) {
	case ir.Any:
		return Uniform
	case ir.Span:
		return s.Of(f.Arg(v, 0))
	case ir.Load:
		at := f.Address(v)
		root := f.Root(at.Buffer)
		private := f.Op(root) == ir.Local && root > s.loop
		return Shape{Varying: private || !s.IsUniform(at.Buffer) || !s.IsUniform(at.Index)}
	}
	return s.ofLanewise(v)
}

func (s *Shapes) ofLanewise(v ir.Value) Shape {
	f, in := s.f, s.f.At(v)
	uniform := true
	for _, a := range f.Args(v) {
		if s.Varies(a) {
			return Varying
		}
		uniform = uniform && s.IsUniform(a)
	}
	if uniform || !in.Type.Elem.IsInt() {
		return Shape{Varying: !uniform}
	}
	e, x, y := in.Type.Elem, s.Of(in.Args[0]).Stride, s.Of(in.Args[1]).Stride
	c, byConst := f.Int(in.Args[1])
	switch op := in.Op; {
	case op == ir.Add:
		return affine(e, x+y)
	case op == ir.Sub:
		return affine(e, x-y)
	case op == ir.Mul && byConst:
		return affine(e, x*c)
	case op == ir.Shl && byConst:
		return affine(e, x<<uint64(c))
	case op == ir.Xor && byConst && c == -1:
		return affine(e, -x)
	case op == ir.Narrow, op.IsExtension() && cannotWrap(f, in, x):
		return affine(e, x)
	case op == ir.Select && x == 0 && y == s.Of(in.Args[2]).Stride:
		return affine(e, y)
	}
	return Varying
}

func affine(e ir.Elem, stride int64) Shape { return Shape{Stride: e.Signed(ir.Bits(stride))} }

// cannotWrap reports whether the operand of an extension has too narrow a range for two of its
// lanes to differ by the stride only modulo its width.
func cannotWrap(f *ir.Func, extend *ir.Instr, stride int64) bool {
	x := extend.Args[0]
	r := f.Range(x)
	width := r.UMax - r.UMin
	if extend.Op == ir.SExt {
		width = uint64(r.Max - r.Min)
	}
	return width+uint64(max(stride, -stride)) <= f.Type(x).Elem.Ones()
}

// ofVector gives the shape of an instruction among explicit vectors.
func (s *Shapes) ofVector(v ir.Value) Shape {
	f, in := s.f, s.f.At(v)
	switch {
	case !in.Type.IsVector() || in.Op == ir.Splat:
		return Uniform
	case in.Op.IsLanewise():
		return s.ofLanewise(v)
	case in.Op == ir.Bitcast && f.Type(in.Args[0]).Lanes() == in.Type.Lanes() && s.IsUniform(in.Args[0]):
		return Uniform
	case in.Op == ir.Shuffle:
		return s.ofShuffle(v)
	case in.Op == ir.Insert:
		return s.ofInserts(v)
	}
	return Varying
}

func ofLanes(e ir.Elem, lanes []ir.Bits) Shape {
	if len(lanes) == 1 {
		return Uniform
	}
	step := lanes[1] - lanes[0]
	for k, x := range lanes {
		if x&e.Ones() != (lanes[0]+ir.Bits(k)*step)&e.Ones() || step != 0 && !e.IsInt() {
			return Varying
		}
	}
	return affine(e, int64(step))
}

func (s *Shapes) ofShuffle(v ir.Value) Shape {
	f, order := s.f, s.f.Order(v)
	x, n := f.Arg(v, 0), f.Type(f.Arg(v, 0)).Lanes()
	lo, hi := slices.Min(order), slices.Max(order)
	switch {
	case lo == ir.DontCare:
		return Varying
	case lo == hi:
		return Uniform
	case lo >= n:
		x = f.Arg(v, 1)
	case hi >= n && f.Arg(v, 1) != x:
		return Varying
	}
	if s.Varies(x) {
		return Varying
	}
	offsets := make([]ir.Bits, len(order))
	for k, from := range order {
		offsets[k] = ir.Bits(int64(from%n) * s.Of(x).Stride)
	}
	return ofLanes(f.Type(v).Elem, offsets)
}

// ofInserts looks at a vector that is put together lane by lane. It has a stride if every lane is
// one scalar plus a constant.
func (s *Shapes) ofInserts(v ir.Value) Shape {
	f, t := s.f, s.f.Type(v)
	offsets, base := make([]ir.Bits, t.Lanes()), ir.None
	for k := range offsets {
		from := v
		for f.Op(from) == ir.Insert && f.At(from).Imm != int64(k) {
			from = f.Arg(from, 0)
		}
		var x ir.Value
		switch f.Op(from) {
		case ir.Insert:
			x = f.Arg(from, 1)
		case ir.Splat:
			x = f.Arg(from, 0)
		default:
			return Varying
		}
		if c, ok := f.Bits(f.Arg(x, 1)); ok && f.Op(x) == ir.Add {
			x, offsets[k] = f.Arg(x, 0), c
		}
		if k > 0 && x != base {
			return Varying
		}
		base = x
	}
	return ofLanes(t.Elem, offsets)
}
