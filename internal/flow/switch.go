// Package flow builds the control flow that the IR has no op for, switches and calls, out of
// regions. Every pass and every back end therefore handles them without knowing of them.
package flow

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// Switch runs arm(i) if the I64 x is keys[i], and else otherwise. The keys are sorted and distinct.
// It makes a balanced tree of comparisons, which a back end turns into a table if the keys are dense.
func Switch(b *ir.Builder, x ir.Value, keys []int64, arm func(i int), otherwise func()) {
	t := tree{b: b, x: x, keys: keys, arm: arm}
	t.done = b.Block()
	t.miss = b.Block()
	if len(keys) > 0 {
		t.search(0, len(keys), math.MinInt64, math.MaxInt64)
	}
	b.End()
	otherwise()
	b.End()
}

type tree struct {
	b          *ir.Builder
	x          ir.Value
	keys       []int64
	arm        func(i int)
	done, miss ir.Value
}

// search tells keys[from:to] apart, given that x is from least to most.
func (t *tree) search(from, to int, least, most int64) {
	b := t.b
	if to-from == 1 {
		if least != most {
			b.BreakIf(b.DoConst(ir.Ne, t.x, t.keys[from]), 0, t.miss)
		}
		t.arm(from)
		b.Break(t.done)
		return
	}
	mid := (from + to) / 2
	b.If(b.DoConst(ir.LtS, t.x, t.keys[mid]), 0)
	t.search(from, mid, least, t.keys[mid]-1)
	b.Else()
	t.search(mid, to, t.keys[mid], most)
	b.End()
}
