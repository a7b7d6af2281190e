// Package legal fits vector IR to a target's registers and memory instructions, as package target
// defines. It works from IR to IR, so the interpreter can run what it makes, in these steps:
//
//   - joinAccesses merges short accesses to neighbouring fields.
//   - lowerMemory replaces the accesses that the target lacks, while conditions are still Bool.
//   - useRecords, on some targets, leaves the shuffles of fields to loads and stores.
//   - choosePacks turns narrowing into saturating packs where that is exact.
//   - lowerMasks turns Bool vectors into integer masks, or keepMasks readies them for mask registers.
//   - split cuts vectors into registers, and plans the shuffles between them.
//
// All but the last work on whole vectors, and say Slice or Concat when they mean a part: split makes
// those free wherever they fall on the edge of a register.
package legal

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// Run returns f made legal for t. It takes what package expand gives: Block, If and Loop regions,
// and only lanewise ops that t has. Parameters and results must have legal types already.
// What it gives has dead code, for [ir.Clean] to drop.
func Run(f *ir.Func, t *target.Target) *ir.Func {
	step := func(next *ir.Func) {
		f = next
		f.DiscardSources()
	}
	step(joinAccesses(f, t))
	if step(lowerMemory(f, t)); t.RecordFields > 0 {
		step(useRecords(f, t))
	}
	if step(ir.Clean(choosePacks(f, t))); t.MaskRegs > 0 {
		step(ir.Clean(keepMasks(f)))
	} else {
		step(lowerMasks(f, t))
	}
	return split(f, t)
}

// blockBytes is the part of a register within which shuffles and packs are cheap, and the size of a Lookup's table.
const blockBytes = 16

// maxBits is the most lanes that MaskBits takes.
const maxBits = 64

// registerLanes returns how many lanes of typ go in one register.
func registerLanes(t *target.Target, typ ir.Type) int {
	return min(typ.Lanes(), wholeLanes(t, typ.Elem))
}

// wholeLanes returns how many elements fill a register. A mask register has a bit for each byte of a vector.
func wholeLanes(t *target.Target, e ir.Elem) int { return t.VectorBytes / max(e.Size(), 1) }

func isMask(t ir.Type) bool { return t.Elem == ir.Bool && t.IsVector() }

func intOfSize(bytes int) ir.Elem { return ir.Int(8 * bytes) }

// log2 rounds down.
func log2(n int) int { return bits.Len(uint(n)) - 1 }

// lowBits returns the I64 with its n lowest bits set.
func lowBits(n int) int64 { return int64(uint64(1)<<n - 1) }

// combine applies op to all of xs as a balanced tree.
func combine(b *ir.Builder, op ir.Op, xs []ir.Value) ir.Value {
	if len(xs) == 1 {
		return xs[0]
	}
	return b.Do(op, combine(b, op, xs[:len(xs)/2]), combine(b, op, xs[len(xs)/2:]))
}

// withLanes returns the first lanes of the vector x, followed by open ones if it has too few.
func withLanes(b *ir.Builder, x ir.Value, lanes int) ir.Value {
	has := b.Type(x).Lanes()
	return b.Shuffle(x, x, lanes, func(k int) int {
		if k >= has {
			return ir.DontCare
		}
		return k
	})
}
