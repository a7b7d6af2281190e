package llvm

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// An inst is an instruction that is being printed, with its operands.
type inst struct {
	*printer
	*ir.Instr
	v       ir.Value
	to      typ
	x, y, z val
}

// A rule prints an instruction and returns its value.
type rule func(i *inst) val

// rules holds a row for every op that computes a value or has an effect. Each means exactly what
// package ir says: where LLVM would give poison or has no answer, the operands are made harmless
// first, or a select passes over the result.
var rules = map[ir.Op]rule{
	ir.Add:    binary("add"),
	ir.Sub:    binary("sub"),
	ir.Mul:    binary("mul"),
	ir.MulHiS: mulHigh("sext"),
	ir.MulHiU: mulHigh("zext"),
	ir.DivS:   divide("sdiv"),
	ir.DivU:   divide("udiv"),
	ir.RemS:   divide("srem"),
	ir.RemU:   divide("urem"),
	ir.And:    binary("and"),
	ir.Or:     binary("or"),
	ir.Xor:    binary("xor"),
	ir.AndNot: func(i *inst) val { return i.binary("and", i.x, i.binary("xor", i.y, i.to.all(-1))) },
	ir.Shl:    shiftOut("shl"),
	ir.ShrU:   shiftOut("lshr"),
	ir.ShrS:   shiftSign,
	ir.MinS:   intrinsic("smin"),
	ir.MinU:   intrinsic("umin"),
	ir.MaxS:   intrinsic("smax"),
	ir.MaxU:   intrinsic("umax"),
	ir.Abs:    total("abs"),

	ir.AddSatS: intrinsic("sadd.sat"),
	ir.AddSatU: intrinsic("uadd.sat"),
	ir.SubSatS: intrinsic("ssub.sat"),
	ir.SubSatU: intrinsic("usub.sat"),
	ir.AvgU:    average,

	ir.PopCount:      intrinsic("ctpop"),
	ir.LeadingZeros:  total("ctlz"),
	ir.TrailingZeros: total("cttz"),
	ir.ByteSwap:      byteSwap,

	ir.FAdd:      fusable("fadd"),
	ir.FSub:      fusable("fsub"),
	ir.FMul:      fusable("fmul"),
	ir.FDiv:      binary("fdiv"),
	ir.FMA:       intrinsic("fma"),
	ir.FNeg:      func(i *inst) val { return i.negate(i.x) },
	ir.FAbs:      intrinsic("fabs"),
	ir.FSqrt:     intrinsic("sqrt"),
	ir.FMin:      func(i *inst) val { return i.minimum(i.x, i.y) },
	ir.FMax:      func(i *inst) val { return i.negate(i.minimum(i.negate(i.x), i.negate(i.y))) },
	ir.FLesser:   func(i *inst) val { return i.lesser(i.x, i.y) },
	ir.FGreater:  func(i *inst) val { return i.choose(i.compare("fcmp ogt", i.x, i.y), i.x, i.y) },
	ir.Floor:     intrinsic("floor"),
	ir.Ceil:      intrinsic("ceil"),
	ir.Trunc:     intrinsic("trunc"),
	ir.RoundEven: intrinsic("roundeven"),

	ir.Eq:     compare("icmp eq"),
	ir.Ne:     compare("icmp ne"),
	ir.LtS:    compare("icmp slt"),
	ir.LeS:    compare("icmp sle"),
	ir.LtU:    compare("icmp ult"),
	ir.LeU:    compare("icmp ule"),
	ir.FEq:    compare("fcmp oeq"),
	ir.FNe:    compare("fcmp une"),
	ir.FLt:    compare("fcmp olt"),
	ir.FLe:    compare("fcmp ole"),
	ir.Select: func(i *inst) val { return i.choose(i.x, i.y, i.z) },

	ir.ZExt:    cast("zext"),
	ir.SExt:    cast("sext"),
	ir.Narrow:  cast("trunc"),
	ir.IToF:    cast("sitofp"),
	ir.UToF:    cast("uitofp"),
	ir.FToI:    floatToInt,
	ir.FConv:   resizeFloat,
	ir.Bitcast: cast("bitcast"),

	ir.Splat:       func(i *inst) val { return i.splat(i.x, i.to.lanes) },
	ir.Extract:     func(i *inst) val { return i.extract(i.x, i32.all(i.Imm)) },
	ir.Pick:        func(i *inst) val { return i.extract(i.x, i.wrap(i.y, i.x.lanes)) },
	ir.Insert:      func(i *inst) val { return i.insert(i.x, i.y, i32.all(i.Imm)) },
	ir.Shuffle:     shuffle,
	ir.Any:         summary("icmp ne", 0),
	ir.MaskBits:    maskBits,
	ir.MulAddPairs: mulAddPairs,
	ir.SumBytes:    func(i *inst) val { return i.cast("zext", i.sumGroups(i.cast("zext", i.x, i.x.ints(16)), 8), i.to) },

	ir.MulAddBytes: mulAddBytes,
	ir.MulWideU:    mulWide("zext"),
	ir.MulWideS:    mulWide("sext"),
	ir.ShiftS:      shiftEitherWay(shiftSign),
	ir.ShiftU:      shiftEitherWay(shiftOut("lshr")),
	ir.Lookup:      func(i *inst) val { return i.choose(i.lanesOn(i.y), i.to.all(0), permute(i)) },
	ir.Permute:     permute,
	ir.PackSatS:    func(i *inst) val { return i.pack(-1<<(i.to.bits-1), 1<<(i.to.bits-1)-1) },
	ir.PackSatU:    func(i *inst) val { return i.pack(0, 1<<i.to.bits-1) },
	ir.MaskEq:      func(i *inst) val { return i.mask("icmp eq") },
	ir.MaskGtS:     func(i *inst) val { return i.mask("icmp sgt") },
	ir.MaskGtU:     func(i *inst) val { return i.mask("icmp ugt") },
	ir.MaskF:       func(i *inst) val { return i.mask(floatTests[i.Imm]) },
	ir.Blend:       func(i *inst) val { return i.choose(i.lanesOn(i.x), i.y, i.z) },
	ir.AnySet:      summary("icmp ne", 0),
	ir.AllSet:      summary("icmp eq", -1),
	ir.SignBits:    maskBits,

	ir.Local:   func(i *inst) val { return i.alloca(i.Imm) },
	ir.Data:    func(i *inst) val { return i.data(i.f.Text(i.v)) },
	ir.PtrAdd:  func(i *inst) val { return i.offset(i.x, i.y, 1) },
	ir.PtrDiff: func(i *inst) val { return i.binary("sub", i.cast("ptrtoint", i.x, i64), i.cast("ptrtoint", i.y, i64)) },
	ir.IsNil:   func(i *inst) val { return i.compare("icmp eq", i.x, ptr.all(0)) },

	ir.Load:        load,
	ir.Store:       store,
	ir.StorePacked: storePacked,
	ir.Check:       check,
}

var floatTests = [...]string{
	ir.TestEq: "fcmp oeq", ir.TestNe: "fcmp une", ir.TestLt: "fcmp olt", ir.TestNotLt: "fcmp uge",
	ir.TestLe: "fcmp ole", ir.TestNotLe: "fcmp ugt",
}

func binary(op string) rule    { return func(i *inst) val { return i.binary(op, i.x, i.y) } }
func compare(test string) rule { return func(i *inst) val { return i.compare(test, i.x, i.y) } }
func cast(op string) rule      { return func(i *inst) val { return i.cast(op, i.x, i.to) } }

func intrinsic(name string) rule {
	return func(i *inst) val { return i.call(name, []val{i.x, i.y, i.z}[:i.Op.Arity()]...) }
}

// total is for the intrinsics whose second operand would make one value of the first poison.
func total(name string) rule { return func(i *inst) val { return i.call(name, i.x, i1.all(0)) } }

// fusable allows no more than fusing: the vectoriser has done what reordering was worth doing.
func fusable(op string) rule {
	return func(i *inst) val {
		if i.Flags&ir.Fast != 0 {
			return i.binary(op+" contract", i.x, i.y)
		}
		return i.binary(op, i.x, i.y)
	}
}

// doubled applies op to both operands, extended to twice their width.
func (i *inst) doubled(op, extend string) val {
	wide := i.x.ints(2 * i.x.bits)
	return i.binary(op, i.cast(extend, i.x, wide), i.cast(extend, i.y, wide))
}

func mulHigh(extend string) rule {
	return func(i *inst) val {
		product := i.doubled("mul", extend)
		return i.cast("trunc", i.binary("lshr", product, product.all(int64(i.to.bits))), i.to)
	}
}

func mulWide(extend string) rule {
	return func(i *inst) val {
		i.x, i.y = i.cast("trunc", i.x, i.to.ints(32)), i.cast("trunc", i.y, i.to.ints(32))
		return i.doubled("mul", extend)
	}
}

func average(i *inst) val {
	sum := i.doubled("add", "zext")
	return i.cast("trunc", i.binary("lshr", i.binary("add", sum, sum.all(1)), sum.all(1)), i.to)
}

// divide divides by 1 instead of 0, and instead of -1 where that overflows, which gives our answers.
func divide(op string) rule {
	return func(i *inst) val {
		// Not a select: LLVM 19 takes a zero in any lane of one arm to rule that arm out for all lanes.
		y := i.binary("or", i.y, i.cast("zext", i.compare("icmp eq", i.y, i.to.all(0)), i.to))
		if i.Op == ir.DivS || i.Op == ir.RemS {
			least := i.compare("icmp eq", i.x, i.to.all(-1<<(i.to.bits-1)))
			y = i.choose(i.binary("and", least, i.compare("icmp eq", i.y, i.to.all(-1))), i.to.all(1), y)
		}
		return i.binary(op, i.x, y)
	}
}

func shiftOut(op string) rule {
	return func(i *inst) val {
		return i.choose(i.compare("icmp ult", i.y, i.to.all(int64(i.to.bits))), i.binary(op, i.x, i.y), i.to.all(0))
	}
}

func shiftSign(i *inst) val {
	return i.binary("ashr", i.x, i.call("umin", i.y, i.to.all(int64(i.to.bits-1))))
}

func shiftEitherWay(right rule) rule {
	return func(i *inst) val {
		by, zero := i.cast("sext", i.cast("trunc", i.y, i.to.ints(8)), i.to), i.to.all(0)
		i.y = by
		left := shiftOut("shl")(i)
		i.y = i.binary("sub", zero, by)
		return i.choose(i.compare("icmp slt", by, zero), right(i), left)
	}
}

func byteSwap(i *inst) val {
	if i.to.bits == 8 {
		return i.x
	}
	return i.call("bswap", i.x)
}

func (w *writer) negate(x val) val    { return w.def(x.typ, "fneg %v", x) }
func (w *writer) lesser(x, y val) val { return w.choose(w.compare("fcmp olt", x, y), x, y) }

// minimum is llvm.minimum, which LLVM before 17 cannot select on amd64. The two orders differ only
// for a NaN and for zeros of both signs, and then their bits together are a NaN, or -0.
func (w *writer) minimum(x, y val) val {
	bits := x.ints(x.bits)
	return w.cast("bitcast", w.binary("or", w.cast("bitcast", w.lesser(x, y), bits), w.cast("bitcast", w.lesser(y, x), bits)), x.typ)
}

func floatToInt(i *inst) val {
	converted := i.cast("fptosi", i.x, i.to)
	if i.Flags&ir.Fast != 0 {
		return i.freeze(converted)
	}
	limit := i.f.Type(i.Args[0]).Elem.FromFloat(float64(i.Type.Elem.SignBit()))
	return i.choose(i.compare("fcmp olt", i.call("fabs", i.x), i.x.all(int64(limit))), converted, i.to.all(-1<<(i.to.bits-1)))
}

func resizeFloat(i *inst) val {
	if i.to.bits > i.x.bits {
		return i.cast("fpext", i.x, i.to)
	}
	return i.cast("fptrunc", i.x, i.to)
}

// wrap returns x modulo lanes.
func (w *writer) wrap(x val, lanes int) val { return w.binary("and", x, x.all(int64(lanes-1))) }

func shuffle(i *inst) val {
	order := i.f.Order(i.v)
	out := i.shuffle(i.x, i.y, len(order), func(k int) int { return order[k] })
	if slices.Contains(order, ir.DontCare) {
		return i.freeze(out)
	}
	return out
}

// permute goes lane by lane, which LLVM recognises as one variable shuffle.
func permute(i *inst) val {
	out, from := i.to.poison(), i.wrap(i.y, i.x.lanes)
	for k := range i.to.lanes {
		lane := i32.all(int64(k))
		out = i.insert(out, i.extract(i.x, i.extract(from, lane)), lane)
	}
	return out
}

// lanesOn returns a Bool or an integer mask as i1 lanes.
func (w *writer) lanesOn(mask val) val {
	if mask.bits == 1 {
		return mask
	}
	return w.compare("icmp slt", mask, mask.all(0))
}

// laneBits returns an integer with a bit for each lane of a mask.
func (w *writer) laneBits(mask val) val {
	return w.cast("bitcast", w.lanesOn(mask), intType(mask.lanes))
}

func maskBits(i *inst) val { return i.cast("zext", i.laneBits(i.x), i.to) }

func summary(test string, with int64) rule {
	return func(i *inst) val {
		bits := i.laneBits(i.x)
		return i.compare(test, bits, bits.all(with))
	}
}

func (i *inst) mask(test string) val { return i.cast("sext", i.compare(test, i.x, i.y), i.to) }

// sumGroups adds each run of that many neighbouring lanes.
func (w *writer) sumGroups(x val, size int) val {
	for ; size > 1; size /= 2 {
		x = w.binary("add", w.every(x, 0, 2), w.every(x, 1, 2))
	}
	return x
}

func mulAddPairs(i *inst) val { return i.sumGroups(i.doubled("mul", "sext"), 2) }

func mulAddBytes(i *inst) val {
	products := i.binary("mul", i.cast("zext", i.x, i.x.ints(16)), i.cast("sext", i.y, i.y.ints(16)))
	return i.call("sadd.sat", i.every(products, 0, 2), i.every(products, 1, 2))
}

func (i *inst) pack(lo, hi int64) val {
	var both val
	if i.x.lanes > 1 {
		both = i.shuffle(i.x, i.y, i.to.lanes, func(k int) int { return k })
	} else {
		both = i.insert(i.splat(i.x, 2), i.y, i32.all(1))
	}
	return i.cast("trunc", i.call("smin", i.call("smax", both, both.all(lo)), both.all(hi)), i.to)
}
