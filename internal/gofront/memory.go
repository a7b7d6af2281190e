package gofront

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// part returns a pointer to the typ that lies some bytes into r.
func (t *translator) part(r *ref, suffix string, bytes ir.Value, typ types.Type) *ref {
	p := *r
	p.offset, p.len, p.cap, p.nonNil, p.origin = t.b.Do(ir.Add, r.offset, bytes), ir.None, ir.None, true, nil
	p.name, p.top = r.name+suffix, r.hi
	if t.invariant(p.offset) {
		p.spanName, p.lo, p.hi = p.name, p.offset, t.b.DoConst(ir.Add, p.offset, sizes.Sizeof(typ))
		p.top = p.hi
	}
	return &p
}

// tightened returns the memory of seq, bounded by its own elements if they are the same in all lanes.
func (t *translator) tightened(seq sequence) *ref {
	r := *seq.mem
	if t.invariant(r.offset) {
		if r.lo = r.offset; t.invariant(seq.len) {
			r.hi = t.b.Do(ir.Add, r.offset, t.b.DoConst(ir.Mul, seq.len, sizes.Sizeof(seq.elem)))
		}
	}
	return &r
}

// slice evaluates a slice expression, with the checks in the order that Go makes them.
func (t *translator) slice(e *ast.SliceExpr) value {
	b, seq := t.b, t.sequence(e.X)
	if seq.mem == nil {
		t.requireAddress(&seq.array)
	}
	r := *t.tightened(seq)
	isSlice := kindOf(t.typeOf(e.X)) == sliceKind
	if !isSlice {
		r.cap, r.top = seq.len, r.hi
	}
	bounds := []index{{Value: b.I64(0)}, {Value: seq.len}, {Value: r.cap}}
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			bounds[i] = t.index(bound)
		}
	}
	low, high, limit := bounds[0], bounds[1], bounds[2]
	t.at(e)
	within := func(trap Trap, x index, y ir.Value) { r.safe = b.Do(ir.And, r.safe, t.checkBound(ir.LeU, trap, x, y)) }
	switch {
	case e.Slice3 && isSlice:
		within(Trap{Kind: TrapSlice3Cap}, limit, r.cap)
	case e.Slice3:
		within(Trap{Kind: TrapSlice3Array, Length: arrayOf(t.typeOf(e.X)).Len()}, limit, r.cap)
	case e.High != nil:
		within(Trap{Kind: choose(isSlice, TrapSliceCap, TrapSliceLen)}, high, r.cap)
	}
	if e.Slice3 {
		within(Trap{Kind: TrapSlice3High}, high, limit.Value)
	}
	within(Trap{Kind: choose(e.Slice3, TrapSlice3Low, TrapSliceLow)}, low, high.Value)

	r.offset = b.Do(ir.Add, r.offset, t.offsetOf(low.Value, seq.elem))
	r.len, r.cap = t.difference(high.Value, low.Value), t.difference(limit.Value, low.Value)
	if e.High != nil {
		r.hi = r.top
	}
	if kindOf(t.typeOf(e)) == stringKind {
		r.cap = r.len
	}
	return value{{ref: &r}}
}

// difference returns x-y. It sees that (i+5)-(i+1) is 4, so the indexes of such a window need no checks.
func (t *translator) difference(x, y ir.Value) ir.Value {
	b := t.b
	split := func(v ir.Value) (ir.Value, int64) {
		if c, ok := b.Int(b.Arg(v, 1)); ok && b.Op(v) == ir.Add {
			return b.Arg(v, 0), c
		}
		return v, 0
	}
	x, c := split(x)
	y, d := split(y)
	return b.DoConst(ir.Add, b.Do(ir.Sub, x, y), c-d)
}

// arrayIn converts a slice to a pointer to an array.
func (t *translator) arrayIn(r *ref, array types.Type) *ref {
	n := arrayOf(array).Len()
	ok := t.check(t.b.Do(ir.LeU, t.b.I64(n), r.len), Trap{Kind: TrapConvert, Length: n}, r.len, ir.None)
	p := t.part(r, "", t.b.I64(0), array)
	p.nonNil, p.safe = n > 0, t.b.Do(ir.And, p.safe, ok)
	return p
}

// address returns where r points, with as large a scale as its offset allows.
func (t *translator) address(r *ref) ir.Address {
	const depth = 4 // of the sums to look into
	at := t.factor(r.offset, depth)
	at.Buffer = t.b.Span(r.spanName, r.root, r.lo, r.hi)
	return at
}

// offsetOf returns where an element starts, given an index that has been checked.
func (t *translator) offsetOf(index ir.Value, elem types.Type) ir.Value {
	size := sizes.Sizeof(elem)
	bytes := t.b.DoConst(ir.Mul, index, size)
	product := bytes
	if t.b.Op(bytes) == ir.Add { // the builder has taken a constant out
		product = t.b.Arg(bytes, 0)
	}
	t.grains[product] = max(t.grains[product], size)
	return bytes
}

// factor writes a number of bytes as index*scale + offset. A factor of the index that may wrap stays there, as in package ir.
func (t *translator) factor(bytes ir.Value, depth int) ir.Address {
	b := t.b
	if c, ok := b.Int(bytes); ok {
		return ir.Address{Offset: c}
	}
	def := *b.At(bytes)
	c, isConst := b.Int(def.Args[1])
	switch {
	case def.Op == ir.Shl && isConst && 0 <= c && c < 30:
		return ir.Address{Index: def.Args[0], Scale: 1 << c}
	case def.Op == ir.Mul && isConst && 0 < c && c < 1<<30:
		scale := choose(b.Range(def.Args[0]).ScalesBy(c), c, gcd(c, max(t.grains[bytes], 1)))
		return ir.Address{Index: b.DoConst(ir.Mul, def.Args[0], c/scale), Scale: scale}
	case def.Op == ir.Add && isConst && -1<<30 < c && c < 1<<30:
		return t.factor(def.Args[0], depth).Plus(c)
	case def.Op == ir.Add && !isConst && depth > 0:
		x, y := t.factor(def.Args[0], depth-1), t.factor(def.Args[1], depth-1)
		if scale := gcd(x.Scale, y.Scale); scale > 1 {
			sum := b.Do(ir.Add, b.DoConst(ir.Mul, x.Index, x.Scale/scale), b.DoConst(ir.Mul, y.Index, y.Scale/scale))
			return ir.Address{Index: sum, Scale: scale, Offset: x.Offset + y.Offset}
		}
	}
	return ir.Address{Index: bytes, Scale: 1}
}

func gcd(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}

// partOffsets says where in a leaf each part lies, in units of its own size.
var partOffsets = [...]int64{Imag: 1, Len: 1, Cap: 2}

// loadLeaf reads the leaf at r. References in memory never change, since none can be stored.
func (t *translator) loadLeaf(l leaf, r *ref) cell {
	b := t.b
	if l.kind == bulkKind {
		if r.fixed || t.borrowing {
			t.log.borrows += choose(r.fixed, 0, 1)
			return cell{ref: r}
		}
		return cell{ref: t.spill(r.name, l.typ, value{{ref: r}})}
	}
	return t.assemble(l, r.name, r.safe, func(part Part, e ir.Elem, flags ir.Flags) ir.Value {
		if r.fixed || l.kind.isRef() {
			flags |= ir.Fixed
		} else {
			t.log.loads++
		}
		if e == ir.Bool {
			return b.DoConst(ir.Ne, b.SafeLoad(ir.I8, t.address(r), r.safe, flags), 0)
		}
		return b.SafeLoad(e, t.address(r).Plus(partOffsets[part]*int64(e.Size())), r.safe, flags)
	})
}

func (t *translator) storeLeaf(l leaf, r *ref, c cell) {
	b := t.b
	switch l.kind {
	case bulkKind:
		t.eachElement(l.typ, func(at func(*ref) place) {
			if c.ref == nil {
				t.store(at(r), t.zero(elemType(l.typ)))
				return
			}
			was := t.borrowing
			t.borrowing = true
			t.store(at(r), t.load(at(c.ref)))
			t.borrowing = was
		})
	case scalarKind, complexKind:
		t.log.stores++
		for i, x := range t.pack(l, c) {
			if b.Type(x).Elem == ir.Bool {
				x = b.Do(ir.Select, x, b.Const(ir.I8.Scalar(), 1), b.Zero(ir.I8.Scalar()))
			}
			b.Store(t.address(r).Plus(int64(i*b.Type(x).Size())), x, ir.None)
		}
	default:
		t.refuse(fmt.Sprintf("cannot store a %s in %s", t.typeName(l.typ), r.name),
			"it holds a pointer, and the garbage collector must see every pointer that is stored", "store an index instead")
	}
}

// eachElement loops over the elements of a large array type. The body gets a function that finds
// the current element in an array.
func (t *translator) eachElement(array types.Type, body func(at func(*ref) place)) {
	b, elem := t.b, elemType(array)
	t.spend(1)
	t.log.loops++
	_, k, _ := b.For(ir.For, 0, b.I64(0), b.I64(arrayOf(array).Len()))
	body(func(r *ref) place {
		return t.element(sequence{elem: elem, len: b.I64(arrayOf(array).Len()), mem: r}, index{Value: k}, "")
	})
	b.End()
}

// maxLocal is the most bytes that one variable may take in the function's frame.
const maxLocal = 64 << 10

// spill copies a value to memory of its own.
func (t *translator) spill(name string, typ types.Type, val value) *ref {
	size := sizes.Sizeof(typ)
	if size > maxLocal {
		t.refuse(fmt.Sprintf("cannot make a %s in a marked loop", t.typeName(typ)), fmt.Sprintf("it is larger than %d KiB", maxLocal>>10),
			"declare it before the loop, and use a pointer to it or a slice of it instead of a copy")
	}
	r := t.object(name, t.b.Local(int(max(size, 1))), typ)
	r.youngest = r.root
	stores := t.log.stores
	t.store(place{typ: typ, mem: r}, val)
	t.log.stores = stores // nothing else can see these
	return r
}

// borrow evaluates values, and then their use, in the hope that their large arrays need no copies.
func (t *translator) borrow(site ast.Node, evaluate, use func()) {
	was := t.borrowing
	var taken effects
	all := t.observe(func() {
		t.borrowing = !t.planned(copyArrays, site.Pos())
		taken = t.observe(evaluate)
		t.borrowing = false
		use()
	})
	t.borrowing = was
	if taken.borrows > 0 && all.stores > 0 && !t.planned(copyArrays, site.Pos()) {
		t.revise(copyArrays, site.Pos())
	}
}
