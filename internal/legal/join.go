package legal

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// joinAccesses makes one access of neighbouring short ones whose lanes are shuffled, as the fields of
// small records are. Eight RGBA pixels are then one register, in which each channel is a shift or a mask
// away, rather than four pieces of one. Likewise, gathers of neighbouring fields become one of wider
// elements. Only accesses with nothing but pure ops between them are joined, and they cover just
// the bytes that they did before.
func joinAccesses(f *ir.Func, t *target.Target) *ir.Func {
	if !f.MayHaveAccess(func(v ir.Value) bool {
		return isGather(f, v) || f.MayHave(ir.Shuffle) && f.Accessed(v).IsVector() && f.Accessed(v).Size() < t.VectorBytes
	}) {
		return f
	}
	j := &joiner{f: f, t: t, runs: map[ir.Value][]ir.Value{}, unshuffled: usedByOthers(f, ir.Shuffle), rows: findRows(f)}
	j.scan(f.Body)
	if len(j.runs) == 0 {
		return f
	}
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if !f.Op(v).IsMemory() {
			return false
		}
		switch run := j.runs[v]; {
		case run == nil:
			return false
		case isGather(f, v) && v == slices.Min(run):
			j.gather(c, run)
		case f.Op(v) == ir.Load && v == slices.Min(run):
			j.load(c, run)
		case f.Op(v) == ir.Store && v == slices.Max(run):
			j.store(c, run)
		}
		return true
	})
}

type joiner struct {
	f          *ir.Func
	t          *target.Target
	unshuffled []bool
	runs       map[ir.Value][]ir.Value // the accesses that each is joined with, by address
	rows       map[ir.Value]rowsPlace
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
	if isGather(f, v) {
		a := access{typ: f.Type(v), at: f.Address(v), bounds: readable(f, f.Arg(v, ir.ArgBuffer), true)}
		// Two fields in one gather cost less than each by the look-ups that the largest tables take.
		least, greatest, isTable := a.reach(f.Range(a.at.Index))
		_, inRows := j.rows[v]
		return !(isTable && greatest-least < maxLookupBytes) && !inRows && a.typ.Elem.Size() < ir.I64.Size()
	}
	isShuffled := f.Op(v) == ir.Load && !j.unshuffled[v] || f.Op(v) == ir.Store && f.Op(f.Arg(v, ir.ArgValue)) == ir.Shuffle
	return isShuffled && f.Accessed(v).Size() < j.t.VectorBytes && f.IsUnmasked(v) && !f.Type(f.Arg(v, ir.ArgIndex)).IsVector()
}

func isGather(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.Load && f.Type(f.Arg(v, ir.ArgIndex)).IsVector()
}

// extent returns how many consecutive bytes v accesses.
func (j *joiner) extent(v ir.Value) int {
	if isGather(j.f, v) {
		return j.f.Type(v).Elem.Size()
	}
	return j.f.Accessed(v).Size()
}

// follows reports whether next is like v, and starts where it ends.
func (j *joiner) follows(v, next ir.Value) bool {
	f := j.f
	return f.Accessed(next) == f.Accessed(v) && f.Arg(next, ir.ArgMask) == f.Arg(v, ir.ArgMask) &&
		f.Address(next) == f.Address(v).Plus(int64(j.extent(v)))
}

func (j *joiner) findRuns(group []ir.Value) {
	slices.SortStableFunc(group, func(v, w ir.Value) int {
		p, q := j.f.Address(v), j.f.Address(w)
		return cmp.Or(cmp.Compare(p.Buffer, q.Buffer), cmp.Compare(p.Index, q.Index), cmp.Compare(p.Offset, q.Offset))
	})
	isStore, isOdd := j.f.Op(group[0]) == ir.Store, len(group)%2 != 0
	for len(group) > 0 {
		first, limit, n := group[0], j.t.VectorBytes, 1
		if isGather(j.f, first) {
			limit = ir.I64.Size()
		} else if isStore && isOdd {
			limit = blockBytes // such fields are interleaved a block at a time
		}
		for n < len(group) && j.follows(group[n-1], group[n]) && n*j.extent(first) < limit {
			n++
		}
		if isStore || isGather(j.f, first) {
			n = 1 << log2(n)
		}
		if n > 1 {
			for _, v := range group[:n] {
				j.runs[v] = group[:n]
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

func (j *joiner) gather(c *ir.Copier, run []ir.Value) {
	b, typ := c.B, j.f.Type(run[0])
	in := c.Mapped(slices.Min(run))
	in.Imm = j.f.At(run[0]).Imm
	in.Type = typ.Of(intOfSize(len(run) * typ.Elem.Size()))
	for _, v := range run {
		if in.Flags &= j.f.At(v).Flags; !j.f.IsSafe(v) {
			in.Args[ir.ArgSafe] = b.Bool(false)
		}
	}
	all := b.Bitcast(typ.Elem, b.Emit(in))
	for i, v := range run {
		c.Set(v, b.Shuffle(all, all, typ.Lanes(), func(k int) int { return k*len(run) + i }))
	}
}

func (j *joiner) store(c *ir.Copier, run []ir.Value) {
	parts := make([]ir.Value, len(run))
	for i, v := range run {
		parts[i] = c.Get(j.f.Arg(v, ir.ArgValue))
	}
	c.B.Store(c.Address(run[0]), c.B.ConcatAll(parts), ir.None)
}
