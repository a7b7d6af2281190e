package legal

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// joinAccesses makes one access of neighbouring short ones whose lanes are shuffled, as the fields of
// small records are. Eight RGBA pixels are then one register, in which each channel is a shift or a mask
// away, rather than four pieces of one. Only accesses with nothing but pure ops between them are
// joined, and they cover just the bytes that they did before.
func joinAccesses(f *ir.Func, t *target.Target) *ir.Func {
	j := &joiner{f: f, t: t, runs: make([][]ir.Value, f.NumValues()), unshuffled: findUnshuffled(f)}
	j.scan(f.Body)
	if !j.found {
		return f
	}
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		switch run := j.runs[v]; {
		case run == nil:
			return false
		case f.Op(v) == ir.Load && v == slices.Min(run):
			j.load(c, run)
		case f.Op(v) == ir.Store && v == slices.Max(run):
			j.store(c, run)
		}
		return true
	})
}

// findUnshuffled marks the values that have some user other than a Shuffle.
func findUnshuffled(f *ir.Func) []bool {
	unshuffled := make([]bool, f.NumValues())
	for v := range f.All(f.Body...) {
		for _, x := range f.Args(v) {
			unshuffled[x] = unshuffled[x] || f.Op(v) != ir.Shuffle
		}
	}
	return unshuffled
}

type joiner struct {
	f          *ir.Func
	t          *target.Target
	unshuffled []bool
	runs       [][]ir.Value // the accesses that each is joined with, by address
	found      bool
}

func (j *joiner) scan(body []ir.Value) {
	f := j.f
	var group []ir.Value
	for _, v := range body {
		op := f.Op(v)
		if op.IsPure() {
			continue
		}
		// Loads may pass any other load, but a store only those that it is joined with.
		if len(group) > 0 && (op != f.Op(group[0]) || op == ir.Store && !(j.isShort(v) && j.follows(group[len(group)-1], v))) {
			j.findRuns(group)
			group = nil
		}
		if j.isShort(v) {
			group = append(group, v)
		} else if op.IsRegion() {
			j.scan(f.Region(v).Body)
			j.scan(f.Region(v).Else)
		}
	}
}

// isShort reports whether v is an access that is worth joining.
func (j *joiner) isShort(v ir.Value) bool {
	f := j.f
	isShuffled := f.Op(v) == ir.Load && !j.unshuffled[v] || f.Op(v) == ir.Store && f.Op(f.Arg(v, ir.ArgValue)) == ir.Shuffle
	return isShuffled && f.Accessed(v).Size() < j.t.VectorBytes && f.Is(f.Arg(v, ir.ArgMask), 1) && !f.Type(f.Arg(v, ir.ArgIndex)).IsVector()
}

// follows reports whether next is like v, and starts where it ends.
func (j *joiner) follows(v, next ir.Value) bool {
	f, typ := j.f, j.f.Accessed(v)
	return f.Accessed(next) == typ && f.Address(next) == f.Address(v).Plus(int64(typ.Size()))
}

func (j *joiner) findRuns(group []ir.Value) {
	slices.SortStableFunc(group, func(v, w ir.Value) int {
		p, q := j.f.Address(v), j.f.Address(w)
		return cmp.Or(cmp.Compare(p.Buffer, q.Buffer), cmp.Compare(p.Index, q.Index), cmp.Compare(p.Offset, q.Offset))
	})
	// An odd number of short fields is interleaved a block at a time, so there is no gain in storing more.
	isStore, limit := j.f.Op(group[0]) == ir.Store, j.t.VectorBytes
	if isStore && len(group)%2 != 0 {
		limit = blockBytes
	}
	for len(group) > 0 {
		n := 1
		for n < len(group) && j.follows(group[n-1], group[n]) && n*j.f.Accessed(group[0]).Size() < limit {
			n++
		}
		if isStore {
			n = 1 << log2(n)
		}
		if n > 1 {
			for _, v := range group[:n] {
				j.runs[v], j.found = group[:n], true
			}
		}
		group = group[n:]
	}
}

// load reads a run whose length is not a power of two as two halves that overlap.
func (j *joiner) load(c *ir.Copier, run []ir.Value) {
	b, typ, at := c.B, j.f.Type(run[0]), c.Address(run[0])
	lanes := len(run) * typ.Lanes()
	n := 1 << log2(lanes)
	all := b.Load(typ.Elem.Vector(n), at, ir.None)
	if n < lanes {
		all = b.Concat(all, b.Load(b.Type(all), at.Plus(int64((lanes-n)*typ.Elem.Size())), ir.None))
	}
	for i, v := range run {
		c.Set(v, b.Shuffle(all, all, typ.Lanes(), func(k int) int {
			if k += i * typ.Lanes(); k >= lanes/2 {
				return k + b.Type(all).Lanes() - lanes
			}
			return k
		}))
	}
}

func (j *joiner) store(c *ir.Copier, run []ir.Value) {
	parts := make([]ir.Value, len(run))
	for i, v := range run {
		parts[i] = c.Get(j.f.Arg(v, ir.ArgValue))
	}
	c.B.Store(c.Address(run[0]), concat(c.B, parts), ir.None)
}
