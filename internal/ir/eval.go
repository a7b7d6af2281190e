package ir

import (
	"math"
	"math/bits"
	"slices"
)

// Eval returns the lanes of in, a pure op on numbers, given the lanes of its operands.
// It is the one definition of what ops compute, for the folder and the interpreter alike.
func (f *Func) Eval(in *Instr, args [MaxArgs][]Bits) []Bits {
	info, e := &ops[in.Op], f.Type(in.Args[0]).Elem
	if info.whole != nil {
		a := whole{e: e, to: in.Type, x: args[0], y: args[1], imm: in.Imm}
		if in.Op == Shuffle {
			a.order = f.Pool.tables[in.Aux]
		}
		return info.whole(a)
	}
	out := make([]Bits, in.Type.Lanes())
	for k := range out {
		var at [3]Bits
		for i := range info.sig.arity {
			at[i] = args[i][k]
		}
		out[k] = in.evalLane(e, at)
	}
	return out
}

func (in *Instr) evalLane(e Elem, at [3]Bits) Bits {
	return ops[in.Op].lane(lane{e, in.Type.Elem, at[0], at[1], at[2], in.Imm}) & in.Type.Elem.Ones()
}

// A lane is the input of a lanewise op.
type lane struct {
	e, to   Elem // of the first operand, and of the result
	x, y, z Bits
	imm     int64
}

func (a lane) sx() int64   { return a.e.Signed(a.x) }
func (a lane) sy() int64   { return a.e.Signed(a.y) }
func (a lane) fx() float64 { return a.e.Float(a.x) }
func (a lane) fy() float64 { return a.e.Float(a.y) }

func float1(f func(x float64) float64) func(lane) Bits {
	return func(a lane) Bits { return a.e.FromFloat(f(a.fx())) }
}

func float2(f func(x, y float64) float64) func(lane) Bits {
	return func(a lane) Bits { return a.e.FromFloat(f(a.fx(), a.fy())) }
}

func choose[T any](c bool, yes, no T) T {
	if c {
		return yes
	}
	return no
}

func truth(c bool) Bits { return choose[Bits](c, 1, 0) }

func nonzero[T int64 | uint64](x T) T { return choose(x == 0, 1, x) }

func clampSigned(e Elem, x int64) Bits {
	limit := int64(e.SignBit())
	return Bits(min(max(x, -limit), limit-1))
}

func shiftEitherWay[T int64 | uint64](x T, count Bits) T {
	by := I8.Signed(count)
	return x << max(by, 0) >> max(-by, 0)
}

func mulHighUnsigned(a lane) Bits {
	hi, lo := bits.Mul64(a.x, a.y)
	return choose(a.e == I64, hi, lo>>a.e.Bits())
}

// mulHighSigned corrects the unsigned product, in which a negative operand counts 2^width too much.
func mulHighSigned(a lane) Bits {
	return mulHighUnsigned(a) - choose(a.sx() < 0, a.y, 0) - choose(a.sy() < 0, a.x, 0)
}

func fusedMulAdd(a lane) Bits {
	x, y, z := a.fx(), a.fy(), a.e.Float(a.z)
	if a.e == F64 {
		return F64.FromFloat(math.FMA(x, y, z))
	}
	// The product is exact. Rounding the sum to odd keeps the second rounding from meeting a false tie.
	product := float64(x * y)
	sum := product + z
	part := sum - product
	lost := (product - (sum - part)) + (z - part)
	if (lost < 0 || lost > 0) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.MaxFloat64, lost))
	}
	return F32.FromFloat(sum)
}

func intToFloat[T int64 | uint64](to Elem, x T) Bits {
	if to == F32 {
		return Bits(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

func floatToInt(a lane) Bits {
	if x := math.Trunc(a.fx()); math.Abs(x) < float64(a.to.SignBit()) {
		return Bits(int64(x))
	}
	return a.to.SignBit()
}

func maskFloat(a lane) Bits {
	x, y := a.fx(), a.fy()
	holds := [...]bool{TestEq: x == y, TestLt: x < y, TestLe: x <= y}[a.imm&^1]
	return -truth(holds != (a.imm&1 != 0))
}

// A whole is the input of an op that works across lanes.
type whole struct {
	e     Elem // of the first operand
	to    Type
	x, y  []Bits
	imm   int64
	order []Bits
}

// each makes an op from the definition of its lane k.
func each(f func(a whole, k int) Bits) func(whole) []Bits {
	return func(a whole) []Bits {
		out := make([]Bits, a.to.Lanes())
		for k := range out {
			out[k] = f(a, k) & a.to.Elem.Ones()
		}
		return out
	}
}

// joined returns lane k of x followed by y.
func (a whole) joined(k int) Bits {
	if k < len(a.x) {
		return a.x[k]
	}
	return a.y[k-len(a.x)]
}

func shuffleLane(a whole, k int) Bits {
	if from := int(int64(a.order[k])); from != DontCare {
		return a.joined(from)
	}
	return 0xa5a5a5a5a5a5a5a5 // conspicuous if something does depend on it
}

func bitcast(a whole) []Bits {
	out, from, to := make([]Bits, a.to.Lanes()), a.e.Size(), a.to.Elem.Size()
	for i := range a.to.Size() {
		out[i/to] |= a.x[i/from] >> (i % from * 8) & 0xff << (i % to * 8)
	}
	return out
}

func anySet(a whole, _ int) Bits { return truth(slices.Max(a.x) != 0) }
func allSet(a whole, _ int) Bits { return truth(slices.Min(a.x) != 0) }

func signBits(a whole, _ int) (set Bits) {
	for k, x := range a.x {
		set |= x >> (a.e.Bits() - 1) << k
	}
	return set
}

func mulAddPair(a whole, k int) Bits {
	product := func(i int) int64 { return I16.Signed(a.x[i]) * I16.Signed(a.y[i]) }
	return Bits(product(2*k) + product(2*k+1))
}

func mulAddBytePair(a whole, k int) Bits {
	product := func(i int) int64 { return int64(a.x[i]) * I8.Signed(a.y[i]) }
	return clampSigned(I16, product(2*k)+product(2*k+1))
}

func sumEight(a whole, k int) (sum Bits) {
	for _, x := range a.x[8*k:][:8] {
		sum += x
	}
	return sum
}
