package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// While Predicate copies accesses it remembers what memory holds, so that an iteration which reads
// back what it has read or stored needs no load, and so no order between the two.

// A known is the content of a place in the lanes of a mask.
type known struct {
	at          ir.Address // with the root as its buffer
	value, mask ir.Value
	uniform     bool
	stored      bool // those lanes have written it
}

// branch runs emit, which copies body into a real branch or loop, and forgets what that may change.
func (p *predicator) branch(body []ir.Value, emit func()) {
	stores := p.holdsAny(body, p.stores)
	if stores && p.holdsAny(body, p.loops) {
		p.memory = nil
	}
	before := slices.Clone(p.memory)
	emit()
	p.memory = choose(stores, nil, before)
}

func (p *predicator) access(v ir.Value) {
	f, b, in, at := p.f, p.b, p.c.Mapped(v), p.c.Address(v)
	t, mask := f.Accessed(v), b.Do(ir.And, p.on(), in.Args[ir.ArgMask])
	at.Buffer = b.WithoutSpan(at.Buffer)
	p.memory = slices.DeleteFunc(p.memory, func(k known) bool { return !b.Visible(k.value) || !b.Visible(k.mask) })
	old := slices.IndexFunc(p.memory, func(k known) bool { return k.at == at && b.Type(k.value) == t })
	covered := old >= 0 && (b.Is(p.memory[old].mask, 1) || b.Implies(mask, p.memory[old].mask))

	if in.Op == ir.Load {
		// Branches on a uniform load have been kept, so it must not turn into a value that varies.
		if covered && (p.memory[old].uniform || !p.shapes.IsUniform(v)) {
			p.c.Set(v, p.memory[old].value)
			return
		}
		anywhere := p.canSpeculate(v, at)
		if anywhere || p.someOn && mask == p.on() && p.shapes.IsUniform(f.Arg(v, ir.ArgIndex)) {
			mask = b.Bool(true)
		}
		in.Args[ir.ArgMask], in.Args[ir.ArgSafe] = mask, b.Bool(anywhere)
		p.c.Set(v, b.Emit(in))
		if !anywhere || in.Flags&ir.Fixed == 0 { // or else the builder shares it
			p.memory = slices.Insert(p.memory, 0, known{at, p.c.Get(v), mask, p.shapes.IsUniform(v), false})
		}
		return
	}

	in.Args[ir.ArgMask] = mask
	now := known{at: at, value: in.Args[ir.ArgValue], mask: mask, stored: true}
	if covered {
		was := p.memory[old]
		now.value, now.mask, now.stored = b.Do(ir.Select, mask, now.value, was.value), was.mask, was.stored || mask == was.mask
		// Lanes that have written the place may do so again, which can save the mask.
		if was.stored && b.Is(was.mask, 1) && !p.shapes.Varies(f.Arg(v, ir.ArgIndex)) {
			in.Args[ir.ArgMask], in.Args[ir.ArgValue] = now.mask, now.value
		}
	}
	b.Emit(in)
	p.memory = append(slices.DeleteFunc(p.memory, func(k known) bool {
		gap, size := k.at.Offset-at.Offset, int64(b.Type(k.value).Size())
		beside := k.at.Plus(-gap) == at && (gap >= int64(t.Size()) || -gap >= size)
		elsewhere := b.Root(k.at.Buffer) != b.Root(at.Buffer) &&
			(b.Op(b.Root(k.at.Buffer)) == ir.Local || b.Op(b.Root(at.Buffer)) == ir.Local)
		return !beside && !elsewhere
	}), now)
}

// canSpeculate reports whether the load v, whose copy has this address, is in bounds even in lanes
// that are off. Its own word for that only counts if the address is what it would have been on the
// path; a join in those lanes holds whatever was handy.
func (p *predicator) canSpeculate(v ir.Value, at ir.Address) bool {
	f := p.f
	if !f.IsSafe(v) || p.joined[p.root(v)] {
		return false
	}
	at.Buffer = p.c.Get(f.Arg(v, ir.ArgBuffer))
	return !p.joined.hasAny(f.Arg(v, ir.ArgBuffer), f.Arg(v, ir.ArgIndex)) || inBoundsByRange(p.b.Func, at, f.Type(v).Elem.Size())
}

// inBoundsByRange reports whether the range of an index alone keeps an access within its buffer.
func inBoundsByRange(f *ir.Func, at ir.Address, size int) bool {
	var lo, hi int64
	switch f.Op(at.Buffer) {
	case ir.Span:
		lo, hi = f.Range(f.Arg(at.Buffer, 1)).Max, f.Range(f.Arg(at.Buffer, 2)).Min
	case ir.Data:
		hi = int64(len(f.Text(at.Buffer)))
	case ir.Local:
		hi = f.At(at.Buffer).Imm
	}
	index := f.Range(at.Index)
	return index.FitsSigned(ir.I32) && at.Scale >= 0 && lo <= index.Min*at.Scale+at.Offset && index.Max*at.Scale+at.Offset+int64(size) <= hi
}
