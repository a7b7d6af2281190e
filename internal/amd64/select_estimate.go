package amd64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// AVX-512 estimates a reciprocal root to 14 bits over the whole range of float32. One step of Newton's
// method brings that within 2 ULP, which a Fast op allows, and leaves the divider free.
// Where the estimate is zero or infinite it is the answer already, and the correction, which would
// be NaN, is replaced by a number that changes nothing there.

func isFastReciprocalRoot(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	root := f.At(in.Args[1])
	return in.Op == ir.FDiv && root.Op == ir.FSqrt && in.Flags&root.Flags&ir.Fast != 0 &&
		in.Type.Elem == ir.F32 && f.Is(in.Args[0], int64(ir.F32.FromFloat(1)))
}

func (s *selector) divideLanes(n node) mach.Reg {
	if s.Pending(n.y) != ir.FSqrt {
		return s.binary(n)
	}
	do := func(op mach.Op, inputs ...mach.Operand) mach.Operand { return mach.R(s.def(op, n.size, inputs...)) }
	constant := func(x float64) mach.Operand { return mach.R(s.Vector(ir.F32, n.size, ir.F32.FromFloat(x))) }
	x := s.reg(s.f.Arg(n.y, 0))
	y := do(VRSQRT14PS, x)
	shortfall := do(VMINPS, do(VFNMADD231PS, constant(1), do(VMULPS, x, y), y), constant(1))
	return do(VFMADD231PS, y, do(VMULPS, y, constant(0.5)), shortfall).Reg
}
