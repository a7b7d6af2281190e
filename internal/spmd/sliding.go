package spmd

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
)

// slides reports whether v is a load whose lanes overlap, as when hashing the bytes at every position.
func (a *analysis) slides(v ir.Value) bool {
	stride, affine := a.strideOf(v)
	return affine && a.f.Op(v) == ir.Load && 0 < stride && stride < int64(a.f.Type(v).Size()) && a.f.IsUnmasked(v)
}

// loadSliding makes each block of lanes from one load that covers it, and that ends no later than the last lane.
func (s *step) loadSliding(v ir.Value) ir.Value {
	b, e, at := s.b, s.f.Type(v).Elem, s.firstLane(v)
	stride, _ := s.strideOf(v)
	size, perBlock := e.Size(), min(blockBytes/e.Size(), s.lanes)
	span := (s.lanes-1)*int(stride) + size
	width := min(blockBytes, 1<<(bits.Len(uint(span))-1))
	blocks := make([]ir.Value, s.lanes/perBlock)
	for i := range blocks {
		first := i * perBlock * int(stride)
		start := min(first, span-width)
		x := b.Load(ir.I8.Vector(width), at.Plus(int64(start)), ir.None)
		// A step of less than a block takes the rest from a second.
		y := choose(width < blockBytes, b.Load(b.Type(x), at.Plus(int64(span-width)), ir.None), x)
		blocks[i] = b.Bitcast(e, b.Shuffle(x, y, perBlock*size, func(k int) int {
			at := first + k/size*int(stride) + k%size
			return choose(at < start+width, at-start, at-span+2*width)
		}))
	}
	return b.ConcatAll(blocks)
}
