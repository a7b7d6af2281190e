package gofront

import "github.com/weftsimd/weft/internal/ir"

// The vectoriser compares each store with every access that it may meet, and emits a test for each two
// buffers that may overlap. Both grow with the square of the loop.
const (
	maxAccessPairs = 1_000_000
	maxBufferPairs = 10_000
)

// A tally counts accesses, or buffers.
type tally struct{ all, writing int64 }

// pairs returns how many pairs of them there are in which at least one writes.
func (t tally) pairs() int64 { return t.writing*(t.all-t.writing) + t.writing*(t.writing-1)/2 }

// countPairs returns how many pairs of a loop's accesses, and of its buffers, may conflict. A Local overlaps no other buffer.
func countPairs(f *ir.Func, loop ir.Value) (accessPairs, bufferPairs int64) {
	byRoot := map[ir.Value]tally{}
	for v := range f.All(loop) {
		if op := f.Op(v); op == ir.Store || op == ir.Load && f.At(v).Flags&ir.Fixed == 0 {
			root := f.Root(f.Arg(v, ir.ArgBuffer))
			byRoot[root] = tally{byRoot[root].all + 1, byRoot[root].writing + choose[int64](op == ir.Store, 1, 0)}
		}
	}
	var accesses, buffers tally
	for root, own := range byRoot {
		if f.Op(root) == ir.Local {
			accessPairs += own.pairs()
			continue
		}
		accesses = tally{accesses.all + own.all, accesses.writing + own.writing}
		buffers = tally{buffers.all + 1, buffers.writing + min(own.writing, 1)}
	}
	return accessPairs + accesses.pairs(), buffers.pairs()
}
