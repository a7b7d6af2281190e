package weft

import "github.com/weftsimd/weft/internal/ir"

// And returns m && n. Both have been computed: to guard an access or a division, use [Builder.If].
func (m Mask[N]) And(n Mask[N]) Mask[N] { return Mask[N]{v: m.v.do(ir.And, n.v)} }

// Or returns m || n. Both have been computed.
func (m Mask[N]) Or(n Mask[N]) Mask[N] { return Mask[N]{v: m.v.do(ir.Or, n.v)} }

// Xor returns m != n.
func (m Mask[N]) Xor(n Mask[N]) Mask[N] { return Mask[N]{v: m.v.do(ir.Xor, n.v)} }

// Not returns !m.
func (m Mask[N]) Not() Mask[N] { return Mask[N]{v: m.v.then((*ir.Builder).Not)} }

// Any reports whether some lane of m is true.
func (m Mask[N]) Any() Bool { return Bool{v: m.v.then(anyLane)} }

// All reports whether every lane of m is true.
func (m Mask[N]) All() Bool { return m.Not().Any().Not() }

// Bits returns a number whose bit k is set if lane k of m is true. The bits from N up are zero.
func (m Mask[N]) Bits() Vec[uint32, X1] {
	return Val[uint32]{v: m.v.then(func(b *ir.Builder, m ir.Value) ir.Value { return b.Convert(ir.Narrow, ir.I32, maskBits(b, m)) })}
}

// MaskFromBits returns the mask whose lane k is true if bit k of bits is set.
func MaskFromBits[N Width](bits Val[uint32]) Mask[N] {
	each := make([]uint32, lanesOf[N]())
	for k := range each {
		each[k] = 1 << k
	}
	bit := Consts[N](bits.v.scope.builder("value"), each...)
	return And(Splat[N](bits), bit).Eq(bit)
}

// SplatMask returns the mask that has c in every lane.
func SplatMask[N Width](c Bool) Mask[N] { return Mask[N]{v: splat[N](c.v)} }

// forbid stops the function with a trap that reports x, if any lane of m is true.
func (m Mask[N]) forbid(trap, x int64) {
	b, ok := m.Any().Not().v.open()
	b.ir.Check(ok, trap, b.ir.I64(x), ir.None)
}

func anyLane(b *ir.Builder, m ir.Value) ir.Value {
	if !b.Type(m).IsVector() {
		return m
	}
	return b.Do(ir.Any, m)
}

func maskBits(b *ir.Builder, m ir.Value) ir.Value {
	if !b.Type(m).IsVector() {
		return b.Do(ir.Select, m, b.I64(1), b.I64(0))
	}
	return b.Do(ir.MaskBits, m)
}
