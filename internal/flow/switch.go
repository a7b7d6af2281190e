// Package flow builds the control flow that the IR has no op for, switches and calls, out of
// regions. Every pass and every back end therefore handles them without knowing of them.
package flow

import "github.com/weftsimd/weft/internal/ir"

// Switch runs arm(i) if the I64 x is keys[i], and else otherwise. The keys are sorted and distinct.
//
// It makes a balanced tree of comparisons. Where the keys lie close together, the tree tests their
// distance from the first and is marked ir.Dense, which package isel turns into a jump table.
func Switch(b *ir.Builder, x ir.Value, keys []int64, arm func(i int), otherwise func()) {
	t := tree{b: b, x: x, keys: keys, arm: arm}
	t.done = b.Block()
	t.miss = b.Block()
	if len(keys) > 0 {
		t.sparse(0, len(keys))
	}
	b.End()
	otherwise()
	b.End()
}

// What is dense: at least minKeys, with at most entriesPerKey each, and maxEntries in all.
const (
	minKeys       = 5
	entriesPerKey = 8
	maxEntries    = 1 << 12
)

type tree struct {
	b          *ir.Builder
	x          ir.Value
	keys       []int64
	arm        func(i int)
	done, miss ir.Value
}

func (t *tree) either(cond ir.Value, flags ir.Flags, then, otherwise func()) {
	t.b.If(cond, flags)
	then()
	t.b.Else()
	otherwise()
	t.b.End()
}

// sparse tells keys[from:to] apart, and from every other value.
func (t *tree) sparse(from, to int) {
	b, first, mid := t.b, t.keys[from], (from+to)/2
	switch span := uint64(t.keys[to-1] - first); {
	case to-from == 1:
		t.leaf(from, false)
	case to-from >= minKeys && span < uint64(min(entriesPerKey*(to-from), maxEntries)):
		index, end := b.DoConst(ir.Sub, t.x, first), int64(span+1)
		t.either(b.DoConst(ir.LtU, index, end), ir.Dense, func() { t.dense(index, first, from, to, end) }, func() { b.Break(t.miss) })
	default:
		t.either(b.DoConst(ir.LtS, t.x, t.keys[mid]), 0, func() { t.sparse(from, mid) }, func() { t.sparse(mid, to) })
	}
}

// dense tells keys[from:to] apart, given that index, which is x-first, is from that of the first of them up to end.
func (t *tree) dense(index ir.Value, first int64, from, to int, end int64) {
	if to-from == 1 {
		t.leaf(from, t.keys[from]-first+1 == end)
		return
	}
	mid := (from + to) / 2
	split := t.keys[mid] - first
	t.either(t.b.DoConst(ir.LtU, index, split), ir.Dense,
		func() { t.dense(index, first, from, mid, split) },
		func() { t.dense(index, first, mid, to, end) })
}

func (t *tree) leaf(i int, certain bool) {
	if !certain {
		t.b.BreakIf(t.b.DoConst(ir.Ne, t.x, t.keys[i]), 0, t.miss)
	}
	t.arm(i)
	t.b.Break(t.done)
}
