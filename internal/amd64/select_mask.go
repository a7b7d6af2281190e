package amd64

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects what makes and reads the mask registers of AVX-512. Comparisons absorb the logic
// around them, and a select becomes the mask of the instruction that computes one of its sides.

// absorbsWithEVEX lists the patterns that only AVX-512 has, for a vector v.
func (s *selector) absorbsWithEVEX(user, v ir.Value) bool {
	f := s.f
	op, u := f.Op(v), f.Op(user)
	switch {
	case op.IsCompare():
		return u == ir.Select || u == ir.And || u == ir.AndNot || u == ir.Xor
	case isel.Class(f.Type(v)) == mach.Mask:
		return op.IsBitwise() && (u == ir.Any || u == ir.Select && op == ir.Xor)
	case op == ir.Splat:
		return f.Op(f.Arg(v, 0)) == ir.Load && u.IsLanewise()
	case u == ir.Select:
		return op.IsLanewise() && op != ir.Select
	case op == ir.Shl || op == ir.ShrU:
		return u == ir.Or && isRotation(f, user)
	case op == ir.Bitcast:
		return u.IsBitwise() && f.Op(f.Arg(v, 0)).IsBitwise()
	}
	return op.IsBitwise() && (u.IsBitwise() || u == ir.Bitcast && s.Pending(user) == u) ||
		op == ir.And && (u == ir.Eq || u == ir.Ne) && f.Is(f.Arg(user, 1), 0)
}

// intPredicates gives VPCMP's immediate for each comparison, and for the same with its operands swapped.
var intPredicates = [...][2]int64{ir.Eq: {0, 0}, ir.Ne: {4, 4}, ir.LtS: {1, 6}, ir.LeS: {2, 5}, ir.LtU: {1, 6}, ir.LeU: {2, 5}}

// negated is the bit of a predicate, of integers or floats, that gives the opposite one.
const negated = 4

func (s *selector) compareToMask(n node) mach.Reg { return s.compareLanes(n.v, false, 0) }

// compareLanes returns the comparison v or its opposite, in the lanes of the mask under if that is not 0.
func (s *selector) compareLanes(v ir.Value, not bool, under mach.Reg) mach.Reg {
	f := s.f
	test, x, y := f.Op(v), f.Arg(v, 0), f.Arg(v, 1)
	e, size := f.Type(x).Elem, opSize(f.Type(x))
	op := evexRules[test].forms[e]
	var predicate [2]int64
	var inputs []mach.Operand
	switch {
	case e.IsFloat():
		predicate = predicates[floatTests[test]]
	case test == ir.LtS && f.Is(y, 0) && !not && under == 0:
		// This leaves the port of comparisons and shuffles free.
		return s.def(bySize(VPMOVB2M, VPMOVW2M, VPMOVD2M, VPMOVQ2M)[e], size, s.reg(x))
	case (test == ir.Eq || test == ir.Ne) && f.Is(y, 0) && s.Pending(x) == ir.And:
		if op = bySize(VPTESTMB, VPTESTMW, VPTESTMD, VPTESTMQ)[e]; (test == ir.Eq) != not {
			op = bySize(VPTESTNMB, VPTESTNMW, VPTESTNMD, VPTESTNMQ)[e]
		}
		x, y = f.Arg(x, 0), f.Arg(x, 1)
	default:
		predicate = intPredicates[test]
	}
	if !s.folds(y, op, size) && (f.IsConst(x) || s.folds(x, op, size)) {
		x, y, predicate[0] = y, x, predicate[1]
	}
	inputs = append(inputs, s.reg(x), s.rm(y, op, size))
	if forms[op].props&commutes == 0 {
		inputs = append(inputs, mach.Imm(predicate[0]^int64(choose(not, negated, 0))))
	}
	if under != 0 {
		op, inputs = masked(op), append(inputs, mach.R(under))
	}
	return s.def(op, size, inputs...)
}

func (s *selector) maskLogic(n node) mach.Reg {
	if n.Op == ir.And && !s.Pending(n.y).IsCompare() {
		n.x, n.y = n.y, n.x
	}
	switch {
	case n.Op == ir.Xor && s.f.Is(n.y, 1):
		return s.complement(n.x)
	case (n.Op == ir.And || n.Op == ir.AndNot) && s.Pending(n.y).IsCompare():
		return s.compareLanes(n.y, n.Op == ir.AndNot, s.Reg(n.x))
	}
	return s.def(n.op, maskSize, s.reg(n.y), s.reg(n.x)) // KANDN complements the first
}

// pendingNot returns the mask that v is the complement of, if v is pending.
func (s *selector) pendingNot(v ir.Value) (x ir.Value, ok bool) {
	return s.f.Arg(v, 0), s.Pending(v) == ir.Xor && s.f.Is(s.f.Arg(v, 1), 1)
}

func (s *selector) complement(mask ir.Value) mach.Reg {
	if x, ok := s.pendingNot(mask); ok {
		return s.Reg(x)
	} else if s.Pending(mask).IsCompare() {
		return s.compareLanes(mask, true, 0)
	}
	return s.def(KNOTQ, maskSize, s.reg(mask))
}

func (s *selector) splatMask(n node) mach.Reg {
	return s.def(KMOVQin, maskSize, mach.R(s.def(NEG, 8, mach.R(s.oneIf(n.x, false)))))
}

// byLanes picks among the forms for masks of up to 8, 16, 32 and 64 lanes.
func byLanes(lanes int, ops ...mach.Op) mach.Op { return ops[bits.Len(uint(lanes-1)/8)] }

func lowBits(n int) uint64 { return 1<<n - 1 }

// shuffleMask selects the two shuffles that a mask may have: consecutive lanes of one, and two joined.
func (s *selector) shuffleMask(n node) mach.Reg {
	order, lanes := s.f.Order(n.v), s.f.Type(n.x).Lanes()
	fits := func(from func(k int) int) bool {
		for k, lane := range order {
			if lane != ir.DontCare && lane != from(k) {
				return false
			}
		}
		return true
	}
	first := max(slices.IndexFunc(order, func(lane int) bool { return lane != ir.DontCare }), 0)
	switch shift := order[first] - first; {
	case n.x == n.y && shift >= 0 && fits(func(k int) int { return k + shift }):
		if shift == 0 {
			return s.Reg(n.x)
		}
		return s.def(KSHIFTRQ, maskSize, s.reg(n.x), mach.Imm(int64(shift)))
	case lanes >= 8 && len(order) == 2*lanes && fits(func(k int) int { return choose(n.x == n.y, k%lanes, k) }):
		return s.def(byLanes(lanes, KUNPCKBW, KUNPCKWD, KUNPCKDQ), maskSize, s.reg(n.y), s.reg(n.x))
	}
	return s.Reject(n.v)
}

// bitsOf returns the lanes of a mask in an integer register, whose other bits are clear.
func (s *selector) bitsOf(mask ir.Value) mach.Reg {
	lanes := s.f.Type(mask).Lanes()
	set := s.shared(byLanes(lanes, KMOVBout, KMOVWout, KMOVDout, KMOVQout), maskSize, s.reg(mask))
	if lanes < 8 {
		return s.shared(ANDi, 4, mach.R(set), mach.Imm(int64(lowBits(lanes))))
	}
	return set
}

// anyLane sets the flags by whether a mask has some lane on.
func (s *selector) anyLane(mask ir.Value) mach.Cond {
	lanes, x, y := s.f.Type(mask).Lanes(), s.f.Arg(mask, 0), s.f.Arg(mask, 1)
	either := byLanes(lanes, KORTESTB, KORTESTW, KORTESTD, KORTESTQ)
	both := byLanes(lanes, KTESTB, KTESTW, KTESTD, KTESTQ)
	test := func(op mach.Op, x, y mach.Reg, cond mach.Cond) mach.Cond {
		s.F.Emit(op, maskSize, mach.R(x), mach.R(y))
		return cond
	}
	_, isNot := s.pendingNot(mask)
	switch op := s.Pending(mask); {
	case lanes < 8:
		return test(both, s.Reg(mask), s.Mask(lowBits(lanes)), condNE)
	case op == ir.Or:
		return test(either, s.Reg(x), s.Reg(y), condNE)
	case op == ir.And:
		return test(both, s.Reg(x), s.Reg(y), condNE)
	case op == ir.AndNot:
		return test(both, s.Reg(y), s.Reg(x), condCC)
	case isNot:
		return test(either, s.Reg(x), s.Reg(x), condCC)
	}
	return test(either, s.Reg(mask), s.Reg(mask), condNE)
}

// selectLanes turns the select around where the complement of its mask is free and suits it better.
func (s *selector) selectLanes(n node) mach.Reg {
	f := s.f
	isMaskable := func(v ir.Value) bool { return s.Pending(v).IsLanewise() }
	worth := func(on, off ir.Value) int { return choose(isMaskable(on), 2, 0) + choose(f.Is(off, 0), 1, 0) }
	_, isNot := s.pendingNot(n.x)
	gain := worth(n.z, n.y) - worth(n.y, n.z)
	var mask mach.Reg
	if isNot && gain >= 0 || s.Pending(n.x).IsCompare() && gain > 0 {
		mask, n.y, n.z = s.complement(n.x), n.z, n.y
	} else {
		mask = s.Reg(n.x)
	}
	if isMaskable(n.y) {
		return s.whereSet(mask, s.Reg(n.z), n.Type, func() mach.Reg { return s.Reg(n.y) })
	}
	return s.blendUnder(mask, n)
}

// The forms that take a mask, by the size of a lane.
var (
	maskedMoves       = [...]mach.Op{1: VMOVDQU8, 2: VMOVDQU16, 4: VMOVDQU, 8: VMOVDQU64}
	maskedStores      = [...]mach.Op{1: VMOVDQU8st, 2: VMOVDQU16st, 4: VMOVDQUst, 8: VMOVDQU64st}
	integerBroadcasts = [...]mach.Op{1: VPBROADCASTBin, 2: VPBROADCASTWin, 4: VPBROADCASTDin, 8: VPBROADCASTQin}

	maskedBlends = byElem{ir.I8: VPBLENDMB, ir.I16: VPBLENDMW, ir.I32: VPBLENDMD, ir.I64: VPBLENDMQ, ir.F32: VBLENDMPS, ir.F64: VBLENDMPD}
)

// blendUnder selects n, a Select of vectors or of floats, by one instruction of its own.
func (s *selector) blendUnder(mask mach.Reg, n node) mach.Reg {
	e, k := n.Type.Elem, mach.R(mask)
	switch {
	case !s.f.Is(n.z, 0):
		return s.def(maskedBlends[e], n.size, s.reg(n.z), s.rm(n.y, maskedBlends[e], n.size), k)
	case e.IsInt() && s.f.Is(n.y, -1):
		return s.def(bySize(VPMOVM2B, VPMOVM2W, VPMOVM2D, VPMOVM2Q)[e], n.size, k)
	}
	op := maskedMoves[e.Size()]
	return s.def(masked(op), n.size, s.rm(n.y, op, n.size), k)
}

// whereSet returns the t that is what compute gives in the lanes of mask, and old elsewhere. If
// compute ends with an instruction that makes its result, nothing else may have a use for that.
func (s *selector) whereSet(mask, old mach.Reg, t ir.Type, compute func() mach.Reg) mach.Reg {
	start := len(s.F.Current().Insts)
	r := compute()
	if insts := s.F.Current().Insts; len(insts) > start {
		last := &insts[len(insts)-1]
		f := &forms[last.Op]
		if last.Args[0].Reg == r && int(s.F.Values[r].Size) == opSize(t) &&
			f.takesMask() && int(f.enc.evex.lane) == t.Elem.Size() && s.addMask(last, mask, old) {
			return r
		}
	}
	return s.def(maskedBlends[t.Elem], opSize(t), mach.R(old), mach.R(r), mach.R(mask))
}

// addMask makes in give old in the lanes that mask has off, and reports whether it could.
func (s *selector) addMask(in *mach.Inst, mask, old mach.Reg) bool {
	op, args := merging(in.Op), slices.Clone(in.Args)
	switch home := s.F.Values[old].Home(); {
	case home == mach.Imm(0):
		op = masked(in.Op)
	case forms[in.Op].args[0].role&mach.Tied == 0:
		args = slices.Insert(args, 1, mach.R(old))
	case args[1] != mach.R(old):
		// Another order of a multiply-add may overwrite it.
		alts := shapes[in.Op].Alts
		k := slices.IndexFunc(alts, func(alt mach.Alt) bool { return args[alt.From[1]] == mach.R(old) && !args[alt.From[2]].InMemory() })
		if k < 0 {
			return false
		}
		op = merging(alts[k].Op)
		for i := range args {
			args[i] = in.Args[alts[k].From[i]]
		}
	}
	*in = s.F.NewInst(op, int(in.Size), append(args, mach.R(mask))...)
	return true
}
