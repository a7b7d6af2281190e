package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// AVX-512 gives most rows of the form table a second encoding, EVEX, which reaches 64 bytes and 32
// registers, takes a mask, and can repeat one lane from memory. An instruction uses it only where
// the shorter VEX will not do, which is also the rule of Go's assembler. A function for AVX-512
// uses no vector form that lacks it, so any value can be in any register.

// An evex holds what that encoding adds to a form.
type evex struct {
	needs  Features
	lane   uint8  // the bytes of the result that each bit of a mask governs; 0 if it takes none
	spread uint8  // the bytes that a broadcast memory operand reads; 0 if it has none
	wSet   bool   // EVEX.W is set, whatever VEX.W is
	name   string // its mnemonic, if that differs
}

var (
	unmasked  = evex{needs: HasAVX512F}
	bytewise  = moved(1).with(HasAVX512BW)
	wordwise  = moved(2).with(HasAVX512BW)
	dwords    = evex{needs: HasAVX512F, lane: 4, spread: 4}
	qwords    = evex{needs: HasAVX512F, lane: 8, spread: 8, wSet: true}
	widening  = evex{needs: HasAVX512F, lane: 8, spread: 4}
	narrowing = evex{needs: HasAVX512F, lane: 4, spread: 8, wSet: true}
)

// moved describes a form that takes a mask but cannot broadcast.
func moved(lane uint8) evex { return evex{needs: HasAVX512F, lane: lane} }

func (e evex) w1() evex             { e.wSet = true; return e }
func (e evex) with(f Features) evex { e.needs |= f; return e }
func (e evex) as(name string) evex  { e.name = name; return e }

// or gives a VEX form its EVEX encoding.
func (e encoding) or(also evex) encoding { e.evex = also; return e }

// avx512 is the encoding of a form that has only EVEX.
func avx512(p prefix, s space, opcode byte, e evex) encoding {
	return encoding{prefix: p, space: s, opcode: opcode, evex: e}
}

// opmask is the encoding of an instruction on mask registers.
func opmask(f Features, p prefix, s space, opcode byte) encoding {
	return encoding{prefix: p, space: s, opcode: opcode, vex: true, needs: HasAVX512F | f}
}

// broadcastBit is set in the Scale of a memory operand that holds one lane, which stands for all.
const broadcastBit = 0x80

func isBroadcast(o mach.Operand) bool { return o.Scale&broadcastBit != 0 }
func scaleOf(o *mach.Operand) uint8   { return o.Scale &^ broadcastBit }

func broadcast(o mach.Operand) mach.Operand {
	o.Scale |= broadcastBit
	return o
}

// maskSize is the size of a mask register, and of every operation on them.
const maskSize = 8

func masks(args ...arg) layout { return layout{args, maskSize} }

// In these names k is a mask register.
var (
	kk    = masks(def(inReg, kreg), use(inRM, kreg))
	kkk   = masks(def(inReg, kreg), use(inVVVV, kreg), use(inRM, kreg))
	testK = masks(use(inReg, kreg), use(inRM, kreg))
	kv    = vectors(def(inReg, kreg), use(inRM, vec))
	kvm   = vectors(def(inReg, kreg), use(inVVVV, vec), orMem(vec))
	vk    = vectors(def(inReg, vec), use(inRM, kreg))
)

func (l layout) masked() layout {
	return layout{append(slices.Clip(l.args), use(inMask, kreg)), l.sizes}
}

func outward(to width) layout { return vectors(def(inRM, to), use(inReg, vec)) }
func compareOne(w width) layout {
	return vectors(def(inReg, kreg), use(inVVVV, xmm), orMem(w), imm8)
}

// gatherUnder has the operands of gather, with the mask in a mask register.
func gatherUnder(data, index width) layout {
	return vectors(arg{apart, inReg, data}, use(hidden, data), use(inVSIB, index), tied(inMask, kreg), use(hidden, kreg))
}

// scatterUnder's operands are the mask after and before, the address and the data.
func scatterUnder(data, index width) layout {
	return vectors(tied(inMask, kreg), use(hidden, kreg), use(inVSIB, index), use(inReg, data))
}

// masked returns op with a mask as its last operand. The lanes that are off are cleared or, by a store, skipped.
func masked(op mach.Op) mach.Op { return op + numOps }

// merging is like masked, but the lanes that are off come from operand 1. That is a new
// operand, unless op overwrites one already.
func merging(op mach.Op) mach.Op { return op + 2*numOps }

func isMerging(op mach.Op) bool { return op >= 2*numOps }

// rowOf returns op without its mask, if it has one.
func rowOf(op mach.Op) mach.Op { return op % numOps }

// maskedLike returns row with the kind of mask that model has.
func maskedLike(model, row mach.Op) mach.Op { return model - rowOf(model) + row }

// takesMask reports whether f has a masked variant.
func (f *form) takesMask() bool {
	return f.enc.evex.lane != 0 && !slices.ContainsFunc(f.args, func(a arg) bool { return a.field == inMask })
}

// withMasks returns the rows of the table, followed by their masked and merging variants.
func withMasks(rows [numOps]form) (all [3 * numOps]form) {
	for op := range mach.Op(numOps) {
		f := rows[op]
		if all[op] = f; !f.takesMask() {
			continue
		}
		f.enc.vex, f.layout = false, f.masked()
		all[masked(op)] = f
		result := f.args[0]
		if result.role&mach.Def == 0 || result.width.class() != mach.Vector {
			continue
		}
		all[masked(op)].props |= zeroes
		if result.role&mach.Tied == 0 {
			f.args = slices.Concat([]arg{tied(result.field, result.width), use(hidden, result.width)}, f.args[1:])
		}
		all[merging(op)] = f
	}
	return all
}

// evexSizes returns the sum of the operation sizes that EVEX has for f.
func (f *form) evexSizes() uint8 {
	switch {
	case f.enc.evex.needs == 0:
		return 0
	case slices.ContainsFunc(f.args, func(a arg) bool { return a.width == vec }):
		return f.sizes | 64
	}
	return f.sizes
}

// exists reports whether a function for AVX-512, or else one for AVX2, may use f at that size.
func (f *form) exists(size int, evex bool) bool {
	if evex && slices.ContainsFunc(f.args, func(a arg) bool { return a.width.class() == mach.Vector }) {
		return int(f.evexSizes())&size != 0
	}
	return int(f.sizes)&size != 0 && (evex || f.enc.needs&^TierAVX2 == 0 && (f.enc.vex || f.enc.evex.needs == 0))
}

// usesEVEX reports whether in, whose operands have their registers, needs that encoding.
func usesEVEX(in *mach.Inst) bool {
	enc := &forms[in.Op].enc
	return enc.evex.needs != 0 && (!enc.vex || in.Size == 64 || slices.ContainsFunc(in.Args, func(o mach.Operand) bool {
		return isBroadcast(o) || o.Kind == mach.Register && o.At.Num() >= 16
	}))
}

// displacementUnit returns what EVEX multiplies a one-byte displacement by: the bytes of each access that o makes.
func (f *form) displacementUnit(a arg, o *mach.Operand, size uint8) int64 {
	switch {
	case isBroadcast(*o):
		return int64(f.enc.evex.spread)
	case a.field == inVSIB:
		return int64(f.enc.evex.lane)
	}
	return int64(a.width.bytes(size))
}
