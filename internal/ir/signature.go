package ir

import "slices"

// A signature says which operands an op takes and what it gives.
type signature struct {
	arity  int
	peers  uint8                     // a bit for each operand that shares one type
	elems  elemSet                   // of the first peer, or else the first operand; 0 allows all
	result func(args argTypes) Type  // nil if the instruction must state its type
	valid  func(Type, argTypes) bool // what the fields above cannot say
	extra  extra

	likeFirst bool // result is firstType, which then need not be called
}

type argTypes [MaxArgs]Type

// An extra is what an instruction holds besides its operands.
type extra uint8

const (
	hasImm extra = iota + 1
	hasText
	hasLanes
)

func (s signature) with(e extra) signature {
	s.extra = e
	return s
}

// accepts reports whether an instruction of type t may have operands of these types.
func (s *signature) accepts(t Type, args argTypes) bool {
	first := -1
	for i := range s.arity {
		if s.peers>>i&1 == 0 {
			continue
		}
		if first < 0 {
			first = i
		}
		if args[i] != args[first] {
			return false
		}
	}
	return (s.elems == 0 || s.elems.has(args[max(first, 0)].Elem)) &&
		(s.valid == nil || s.valid(t, args)) &&
		(s.result == nil || s.result(args) == t)
}

type elemSet uint16

const (
	bools     elemSet = 1 << Bool
	smallInts elemSet = 1<<I8 | 1<<I16
	largeInts elemSet = 1<<I32 | 1<<I64
	floats    elemSet = 1<<F32 | 1<<F64
	ints              = smallInts | largeInts
	numbers           = ints | floats
)

func only(e Elem) elemSet         { return 1 << e }
func (s elemSet) has(e Elem) bool { return s&only(e) != 0 }

func firstType(a argTypes) Type  { return a[0] }
func secondType(a argTypes) Type { return a[1] }
func laneType(a argTypes) Type   { return a[0].Elem.Scalar() }
func noType(argTypes) Type       { return Type{} }

func unary(es elemSet) signature {
	return signature{arity: 1, peers: 0b1, elems: es, result: firstType, likeFirst: true}
}
func binary(es elemSet) signature {
	return signature{arity: 2, peers: 0b11, elems: es, result: firstType, likeFirst: true}
}
func ternary(es elemSet) signature {
	return signature{arity: 3, peers: 0b111, elems: es, result: firstType, likeFirst: true}
}

func compare(es elemSet) signature {
	return signature{arity: 2, peers: 0b11, elems: es, result: func(a argTypes) Type { return a[0].Of(Bool) }}
}

func wider(from, to Elem) bool    { return to.Bits() > from.Bits() }
func narrower(from, to Elem) bool { return to.Bits() < from.Bits() }
func resized(from, to Elem) bool  { return to != from }

func conversion(from, to elemSet, sizes func(from, to Elem) bool) signature {
	return signature{arity: 1, elems: from, valid: func(t Type, a argTypes) bool {
		return to.has(t.Elem) && t.lanes == a[0].lanes && (sizes == nil || sizes(a[0].Elem, t.Elem))
	}}
}

// summary is for ops that say one thing about all the lanes.
func summary(es elemSet, to Elem) signature {
	return signature{arity: 1, elems: es,
		result: func(argTypes) Type { return to.Scalar() },
		valid:  func(_ Type, a argTypes) bool { return to == Bool || a[0].Lanes() <= to.Bits() }}
}

// grouped is for ops that turn each group of neighbouring lanes into one lane of the group's width.
func grouped(arity int, from, to Elem) signature {
	return signature{arity: arity, peers: 1<<arity - 1, elems: only(from),
		result: func(a argTypes) Type { return to.Vector(a[0].Size() / to.Size()) },
		valid:  func(t Type, _ argTypes) bool { return t.IsVector() }}
}

func scalars(result Elem, operands ...Elem) signature {
	s := signature{arity: len(operands), result: noType, valid: func(_ Type, a argTypes) bool {
		return slices.EqualFunc(operands, a[:len(operands)], func(e Elem, t Type) bool { return t == e.Scalar() })
	}}
	if result != Void {
		s.result = func(argTypes) Type { return result.Scalar() }
	}
	return s
}

// validAccess checks the buffer, index and mask of an access to a t.
func validAccess(t Type, a argTypes) bool {
	index, mask := a[ArgIndex], a[ArgMask]
	return a[ArgBuffer] == Ptr.Scalar() &&
		(index == I64.Scalar() || t.IsVector() && (index == t.Of(I32) || index == t.Of(I64))) &&
		(mask == Bool.Scalar() || mask == t.Of(Bool) || t.IsVector() && numbers.has(t.Elem) && mask == t.AsInt())
}

var (
	selectSig = signature{arity: 3, peers: 0b110, result: secondType,
		valid: func(_ Type, a argTypes) bool { return a[0] == a[1].Of(Bool) }}
	blendSig = signature{arity: 3, peers: 0b110, elems: numbers, result: secondType,
		valid: func(_ Type, a argTypes) bool { return a[0] == a[1].AsInt() }}
	maskFloatSig = signature{arity: 2, peers: 0b11, elems: floats, extra: hasImm,
		result: func(a argTypes) Type { return a[0].Of(choose(a[0].Elem == F32, I32, I64)) }}
	bitcastSig = signature{arity: 1, elems: numbers,
		valid: func(t Type, a argTypes) bool { return numbers.has(t.Elem) && t.Size() == a[0].Size() }}
	splatSig = signature{arity: 1, elems: numbers | bools,
		valid: func(t Type, a argTypes) bool { return t.IsVector() && a[0] == t.Elem.Scalar() }}
	extractSig = signature{arity: 1, result: laneType, extra: hasImm,
		valid: func(_ Type, a argTypes) bool { return a[0].IsVector() }}
	pickSig = signature{arity: 2, result: laneType,
		valid: func(_ Type, a argTypes) bool { return a[0].IsVector() && a[1] == I64.Scalar() }}
	insertSig = signature{arity: 2, result: firstType, extra: hasImm,
		valid: func(t Type, a argTypes) bool { return t.IsVector() && a[1] == laneType(a) }}
	shuffleSig = signature{arity: 2, peers: 0b11, extra: hasLanes,
		valid: func(t Type, a argTypes) bool { return t.IsVector() && a[0].IsVector() && t.Elem == a[0].Elem }}
	lookupSig = signature{arity: 2, result: secondType,
		valid: func(t Type, a argTypes) bool { return a[0] == I8.Vector(16) && t.Elem == I8 && t.IsVector() }}
	permuteSig = signature{arity: 2, elems: only(I32) | only(F32), result: firstType,
		valid: func(t Type, a argTypes) bool { return t.IsVector() && a[1] == t.Of(I32) }}
	packSig = signature{arity: 2, peers: 0b11, elems: only(I16) | only(I32),
		result: func(a argTypes) Type { return choose(a[0].Elem == I16, I8, I16).Vector(2 * a[0].Lanes()) }}

	loadSig = signature{arity: 4, valid: func(t Type, a argTypes) bool {
		return (numbers.has(t.Elem) || t == Ptr.Scalar()) && validAccess(t, a) && a[ArgSafe] == Bool.Scalar()
	}}
	storeSig = signature{arity: 4, result: noType, valid: func(_ Type, a argTypes) bool {
		return numbers.has(a[ArgValue].Elem) && validAccess(a[ArgValue], a)
	}}
	storePackedSig = signature{arity: 4, result: noType, valid: func(t Type, a argTypes) bool {
		return storeSig.valid(t, a) && a[ArgValue].IsVector() && !a[ArgIndex].IsVector()
	}}
)
