package tgsi

import (
	"math"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// plain applies an op of the IR to the sources.
func plain(op ir.Op) formula {
	return func(a operands) ir.Value {
		in := ir.Instr{Op: op}
		for i := range op.Arity() {
			in.Args[i] = a.source(i)
		}
		return a.Emit(in)
	}
}

func swapped(op ir.Op) formula {
	return func(a operands) ir.Value { return a.Do(op, a.y(), a.x()) }
}

func one(f func(*emitter, ir.Value) ir.Value) formula {
	return func(a operands) ir.Value { return f(a.Emitter, a.x()) }
}

func two(f func(*emitter, ir.Value, ir.Value) ir.Value) formula {
	return func(a operands) ir.Value { return f(a.Emitter, a.x(), a.y()) }
}

// ofX gives every channel what the first would get.
func ofX(f formula) formula {
	return func(a operands) ir.Value {
		a.channel = 0
		return f(a)
	}
}

func asFloat(test formula) formula {
	return func(a operands) ir.Value { return a.Do(ir.Select, test(a), a.F32(1), a.F32(0)) }
}

func dot(n int) formula {
	return func(a operands) ir.Value { return a.Dot(a.first(0, n), a.first(1, n)) }
}

func divide(op ir.Op) formula {
	return func(a operands) ir.Value { return a.Divide(op, a.x(), a.y()) }
}

func shift(op ir.Op) formula {
	return func(a operands) ir.Value { return a.Shift(op, a.x(), a.y()) }
}

func field(op ir.Op) formula {
	return func(a operands) ir.Value { return a.Field(op, a.x(), a.y(), a.z()) }
}

func convert(op ir.Op) formula {
	return func(a operands) ir.Value { return a.Convert(op, letters[a.in.results[0]], a.x()) }
}

func toUnsigned(a operands) ir.Value { return a.ToUnsigned(letters[a.in.results[0]], a.x()) }

func address(round ir.Op) formula {
	return func(a operands) ir.Value { return a.Convert(ir.FToI, ir.I32, a.Do(round, a.x())) }
}

func pack(p gpu.Packing) formula {
	return func(a operands) ir.Value { return a.Pack(p, a.first(0, p.Len())) }
}

func unpack(p gpu.Packing) formula {
	return func(a operands) ir.Value { return a.Unpack(p, a.at(0, 0), a.channel%p.Len()) }
}

// bits returns an integer source, but as a Bool if it came from a comparison.
func (a operands) bits(i int) ir.Value {
	if o := a.in.src(i); !o.abs && !o.negate {
		if word := a.read(o, int(o.swizzle[a.channel]), ir.I32); a.Type(word).Elem == ir.Bool {
			return word
		}
	}
	return a.source(i)
}

// bitwise keeps the logic of comparisons in Bools, where the vectoriser can see it.
func bitwise(op ir.Op) formula {
	return func(a operands) ir.Value {
		x, y := a.bits(0), a.bits(1)
		if a.Type(x) != a.Type(y) {
			x, y = a.x(), a.y()
		}
		return a.Do(op, x, y)
	}
}

// conditionalMove selects in the type of a source that is not a constant.
func conditionalMove(a operands) ir.Value {
	yes, no := a.y(), a.z()
	elem := a.Type(yes).Elem
	if a.IsConst(yes) {
		elem = a.Type(no).Elem
	}
	if elem == ir.Bool && a.Type(yes) != a.Type(no) {
		elem = ir.I32
	}
	return a.Do(ir.Select, a.x(), a.as(elem, yes), a.as(elem, no))
}

// wideLdexp differs from other opcodes of mixed widths in taking its exponents from x and z.
func wideLdexp(a operands) ir.Value { return a.Ldexp(a.x(), a.at(1, a.channel&^1)) }

func fractionAndExponent(a operands) ir.Value {
	fraction, exponent := a.Frexp(a.at(0, 0))
	return [...]ir.Value{fraction, exponent}[a.result]
}

func lighting(a operands) ir.Value {
	const steepest = 128
	switch zero := a.F32(0); a.channel {
	case 1:
		return a.Max(a.at(0, 0), zero)
	case 2:
		power := a.Do(ir.Pow, a.Max(a.at(0, 1), zero), a.Min(a.Max(a.at(0, 3), a.F32(-steepest)), a.F32(steepest)))
		return a.Do(ir.Select, a.Do(ir.FLt, zero, a.at(0, 0)), power, zero)
	}
	return a.F32(1)
}

func distance(a operands) ir.Value {
	return [channels]ir.Value{a.F32(1), a.Do(ir.FMul, a.x(), a.y()), a.x(), a.y()}[a.channel]
}

func exponential(a operands) ir.Value {
	x := a.at(0, 0)
	return [channels]ir.Value{a.Do(ir.Exp2, a.Do(ir.Floor, x)), a.Fract(x), a.Do(ir.Exp2, x), a.F32(1)}[a.channel]
}

// logarithm takes the whole part from the exponent, since a rounded logarithm may reach the next one.
func logarithm(a operands) ir.Value {
	x := a.Do(ir.FAbs, a.at(0, 0))
	fraction, exponent := a.Frexp(x)
	log := a.Do(ir.Log2, x)
	finite := a.Do(ir.FLt, a.Do(ir.FAbs, log), a.F32(math.Inf(1)))
	whole := a.Do(ir.Select, finite, a.Convert(ir.IToF, ir.F32, a.DoConst(ir.Sub, exponent, 1)), log)
	return [channels]ir.Value{whole, a.Do(ir.FAdd, fraction, fraction), log, a.F32(1)}[a.channel]
}

func kill(a operands) ir.Value {
	a.Discard(a.Bool(true))
	return ir.None
}

func killIfNegative(a operands) ir.Value {
	negative := a.Bool(false)
	for _, x := range a.first(0, channels) {
		negative = a.Do(ir.Or, negative, a.Do(ir.FLt, x, a.F32(0)))
	}
	a.Discard(negative)
	return ir.None
}

func demote(a operands) ir.Value {
	a.Demote(a.Bool(true))
	return ir.None
}
