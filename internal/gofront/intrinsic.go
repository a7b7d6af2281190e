package gofront

import (
	"go/types"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// An intrinsic translates a call to a standard function, whose source is not used.
type intrinsic func(t *translator, args value) value

func intrinsicFor(fn *types.Func) intrinsic {
	switch key := keyOf(fn); fn.Pkg().Path() {
	case "math":
		return mathFunctions[key]
	case "math/bits":
		return bitsFunctions[strings.TrimRight(key, "0123456789")]
	case "encoding/binary":
		order, name, _ := strings.Cut(key, ".")
		name, isPut := strings.CutPrefix(name, "Put")
		bits, err := strconv.Atoi(strings.TrimPrefix(name, "Uint"))
		if err == nil && (order == "littleEndian" || order == "bigEndian") {
			return func(t *translator, args value) value {
				return t.wideAccess(ir.Int(bits), order == "bigEndian", isPut, args)
			}
		}
	}
	return nil
}

// wideAccess reads or writes an integer at the start of a slice of bytes. Every target is little-endian.
func (t *translator) wideAccess(e ir.Elem, swap, isPut bool, args value) value {
	b, bytes := t.b, args[0].ref
	ok := t.checkBound(ir.LtU, Trap{Kind: TrapIndex}, index{Value: b.I64(int64(e.Size() - 1))}, bytes.len)
	typ := types.Typ[types.Uint8+types.BasicKind(e-ir.I8)]
	p := place{typ: typ, mem: t.part(bytes, "", b.I64(0), typ)}
	p.mem.safe = b.Do(ir.And, p.mem.safe, ok)
	ordered := func(x ir.Value) value {
		if swap {
			x = b.Do(ir.ByteSwap, x)
		}
		return scalar(x)
	}
	if isPut {
		t.store(p, ordered(args[1].x))
		return nil
	}
	return ordered(t.load(p)[0].x)
}

var mathFunctions = map[string]intrinsic{
	"Abs": plain(ir.FAbs), "Ceil": plain(ir.Ceil), "Floor": plain(ir.Floor), "Trunc": plain(ir.Trunc),
	"RoundToEven": plain(ir.RoundEven), "Sqrt": plain(ir.FSqrt), "FMA": plain(ir.FMA),

	"Exp": plain(ir.Exp), "Exp2": plain(ir.Exp2), "Log": plain(ir.Log), "Log2": plain(ir.Log2), "Log10": plain(ir.Log10),
	"Pow": plain(ir.Pow), "Sin": plain(ir.Sin), "Cos": plain(ir.Cos), "Tan": plain(ir.Tan), "Asin": plain(ir.Asin),
	"Acos": plain(ir.Acos), "Atan": plain(ir.Atan), "Atan2": plain(ir.Atan2), "Tanh": plain(ir.Tanh),
	"Erf": plain(ir.Erf), "Hypot": plain(ir.Hypot),

	"Float32bits": cast(ir.I32), "Float32frombits": cast(ir.F32), "Float64bits": cast(ir.I64), "Float64frombits": cast(ir.F64),

	"Max": extreme(ir.FMax, +1), "Min": extreme(ir.FMin, -1),

	"Copysign": func(t *translator, a value) value { return scalar(copySign(t.b, a[0].x, a[1].x)) },
	"Signbit":  func(t *translator, a value) value { return scalar(t.b.DoConst(ir.LtS, t.b.Bitcast(ir.I64, a[0].x), 0)) },
	"IsNaN":    func(t *translator, a value) value { return scalar(t.b.Do(ir.FNe, a[0].x, a[0].x)) },
	"NaN": func(t *translator, _ value) value {
		return scalar(t.b.ConstBits(ir.F64.Scalar(), math.Float64bits(math.NaN())))
	},
	"Inf": func(t *translator, a value) value {
		return scalar(t.b.Do(ir.Select, t.b.DoConst(ir.LtS, a[0].x, 0), infinity(t.b, -1), infinity(t.b, +1)))
	},
	"IsInf": func(t *translator, a value) value {
		b, x, sign := t.b, a[0].x, a[1].x
		x = b.Do(ir.Select, b.DoConst(ir.LtS, sign, 0), b.Do(ir.FNeg, x), b.Do(ir.Select, b.DoConst(ir.Eq, sign, 0), b.Do(ir.FAbs, x), x))
		return scalar(b.Do(ir.FEq, x, infinity(b, +1)))
	},
	// Adding the float just below a half reaches the next integer from a half, but from nothing less.
	"Round": func(t *translator, a value) value {
		b, x := t.b, a[0].x
		if b.Op(x) == ir.FConv {
			x = b.Arg(x, 0)
		}
		belowHalf := b.ConstBits(b.Type(x), b.Type(x).Elem.FromFloat(0.5)-1)
		return scalar(b.Convert(ir.FConv, ir.F64, b.Do(ir.Trunc, t.exactly(ir.FAdd, x, copySign(b, belowHalf, x)))))
	},
}

func mathNames() string { return strings.Join(slices.Sorted(maps.Keys(mathFunctions)), ", ") }

// plain is for a function that is one op.
func plain(op ir.Op) intrinsic {
	return func(t *translator, args value) value {
		if op.IsApproximate() && (t.lanes == ir.None || t.strict) {
			t.refuse("cannot compute a marked loop's bounds with this function", "weft's form of it may round differently from Go's",
				"compute the value before the loop")
		}
		var operands []ir.Value
		for _, c := range args {
			operands = append(operands, c.x)
		}
		return scalar(t.b.Do(op, operands...))
	}
}

func cast(to ir.Elem) intrinsic {
	return func(t *translator, args value) value { return scalar(t.b.Bitcast(to, args[0].x)) }
}

// extreme is for math.Max and math.Min. Unlike the built-in functions, they let an infinity beat NaN.
func extreme(op ir.Op, sign int) intrinsic {
	return func(t *translator, args value) value {
		b, x, y, inf := t.b, args[0].x, args[1].x, infinity(t.b, sign)
		for _, v := range [...]ir.Value{x, y} {
			if c, ok := b.Bits(v); ok && math.Abs(math.Float64frombits(c)) <= math.MaxFloat64 {
				return scalar(b.Do(op, x, y))
			}
		}
		return scalar(b.Do(ir.Select, b.Do(ir.Or, b.Do(ir.FEq, x, inf), b.Do(ir.FEq, y, inf)), inf, b.Do(op, x, y)))
	}
}

func infinity(b *ir.Builder, sign int) ir.Value { return b.ConstFloat(ir.F64.Scalar(), math.Inf(sign)) }

func copySign(b *ir.Builder, x, sign ir.Value) ir.Value {
	e := b.Type(x).Elem
	bits, signBit := ir.Int(e.Bits()), int64(e.SignBit())
	return b.Bitcast(e, b.Do(ir.Or, b.DoConst(ir.And, b.Bitcast(bits, x), ^signBit), b.DoConst(ir.And, b.Bitcast(bits, sign), signBit)))
}
