package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A condition on one byte alone, however it is spelled, is a set of bytes. Running it on all 256
// finds the set, and look-ups by half a byte then test for it in a time that does not depend on
// how many comparisons it was written with.
//
//	c == '"' | c == '\\' | c == '<'  =>  lookup(table, c) == c

// A byteClass is the set of values of x for which a condition holds or, if negated, fails.
type byteClass struct {
	x       ir.Value
	members [256]bool
	negated bool
	test    classTest
}

// A classTest is one way to test for a set. It returns its cost in instructions, or 0 if the set
// does not suit it, and what emits it.
type classTest func(members *[256]bool) (cost int, emit func(b *ir.Builder, x ir.Value) ir.Value)

var classTests = []classTest{byLowHalf, byRunAndLowHalf, byBothHalves}

// lookupLanes is the size of a Lookup's table.
const lookupLanes = 16

// findClasses returns, by condition, the sets that are cheaper to look up than to compute.
func (a *analysis) findClasses() map[ir.Value]*byteClass {
	f := a.f
	if !slices.ContainsFunc(a.instrs, func(v ir.Value) bool { return f.Op(v).IsCompare() && f.Type(f.Arg(v, 0)).Elem == ir.I8 }) {
		return nil
	}
	sources := map[ir.Value]ir.Value{} // the one byte that a value is computed from
	for _, v := range a.instrs {
		if x := a.onlyByte(v, sources); x != ir.None {
			sources[v] = x
		}
	}
	classes := map[ir.Value]*byteClass{}
	for _, v := range a.instrs {
		x := sources[v]
		isPart := func(r ir.Value) bool { return sources[r] == x && f.Type(r).Elem == ir.Bool }
		if x == ir.None || f.Type(v).Elem != ir.Bool || !slices.ContainsFunc(a.flowsTo(v), func(r ir.Value) bool { return !isPart(r) }) {
			continue
		}
		if class := a.classOf(v, x); class != nil {
			classes[v] = class
		}
	}
	return classes
}

// onlyByte returns the varying byte that v is computed from, if all else that goes into it is constant.
func (a *analysis) onlyByte(v ir.Value, sources map[ir.Value]ir.Value) (x ir.Value) {
	f := a.f
	// The serial part hands back only what is read directly.
	if !f.Op(v).IsLanewise() || f.Op(v).IsApproximate() || f.At(v).Flags&ir.Fast != 0 || a.serial[v] {
		return ir.None
	}
	for _, arg := range f.Args(v) {
		from := sources[arg]
		switch {
		case f.IsConst(arg):
			continue
		case from == ir.None && f.Type(arg).Elem == ir.I8 && a.shapes.Varies(arg):
			from = arg
		}
		if from == ir.None || x != ir.None && x != from {
			return ir.None
		}
		x = from
	}
	return x
}

// classOf returns the set for cond, if some test for it beats the instructions that only cond needs.
func (a *analysis) classOf(cond, x ir.Value) *byteClass {
	f := a.f
	tables := map[ir.Value][]ir.Bits{x: make([]ir.Bits, 256)}
	for c := range tables[x] {
		tables[x][c] = ir.Bits(c)
	}
	var parts []ir.Value
	var evaluate func(v ir.Value) []ir.Bits
	evaluate = func(v ir.Value) []ir.Bits {
		if c, ok := f.Bits(v); ok {
			return slices.Repeat([]ir.Bits{c}, 256)
		}
		if tables[v] == nil {
			var args [ir.MaxArgs][]ir.Bits
			for i, arg := range f.Args(v) {
				args[i] = evaluate(arg)
			}
			in := *f.At(v)
			in.Type = in.Type.Elem.Vector(256)
			tables[v], parts = f.Eval(&in, args), append(parts, v)
		}
		return tables[v]
	}
	truths := evaluate(cond)
	own := map[ir.Value]bool{cond: true}
	for _, v := range slices.Backward(parts) {
		if _, isNot := f.NotOf(v); v == cond || !slices.ContainsFunc(a.flowsTo(v), func(r ir.Value) bool { _, ok := own[r]; return !ok }) {
			own[v] = !isNot
		}
	}
	least := 0
	for _, costs := range own {
		least += choose(costs, 1, 0)
	}
	var best *byteClass
	for _, negated := range []bool{false, true} {
		class := byteClass{x: x, negated: negated}
		for c, truth := range truths {
			class.members[c] = (truth != 0) != negated
		}
		for _, class.test = range classTests {
			if cost, _ := class.test(&class.members); cost > 0 && cost < least {
				best, least = new(class), cost
			}
		}
	}
	return best
}

func (s *step) inClass(class *byteClass) ir.Value {
	_, emit := class.test(&class.members)
	is := emit(s.b, s.vector(class.x))
	return choose(class.negated, s.b.Not(is), is)
}

// byLowHalf suits ASCII characters that all differ in their low halves. It looks up the one that x may be.
func byLowHalf(members *[256]bool) (int, func(*ir.Builder, ir.Value) ir.Value) {
	var table [lookupLanes]ir.Bits
	var taken [lookupLanes]bool
	for k := range table {
		table[k] = ir.Bits(k ^ 1) // equals no byte that ends in k
	}
	for c, is := range members {
		if k := c % lookupLanes; is {
			if c >= 0x80 || taken[k] {
				return 0, nil
			}
			table[k], taken[k] = ir.Bits(c), true
		}
	}
	return 2, func(b *ir.Builder, x ir.Value) ir.Value {
		return b.Do(ir.Eq, b.Do(ir.Lookup, b.ConstLanes(ir.I8, table[:]), x), x)
	}
}

// byRunAndLowHalf takes the longest run of members by a comparison, and the rest by byLowHalf.
func byRunAndLowHalf(members *[256]bool) (int, func(*ir.Builder, ir.Value) ir.Value) {
	first, length := 0, 0
	for start := range members {
		n := 0
		for n < len(members) && members[uint8(start+n)] && !members[uint8(start-1)] {
			n++
		}
		if n > length {
			first, length = start, n
		}
	}
	rest := *members
	for k := range length {
		rest[uint8(first+k)] = false
	}
	cost, inRest := byLowHalf(&rest)
	if cost == 0 || length == 0 {
		return 0, nil
	}
	return cost + choose(first == 0, 2, 3), func(b *ir.Builder, x ir.Value) ir.Value {
		return b.Do(ir.Or, b.DoConst(ir.LtU, b.DoConst(ir.Sub, x, int64(first)), int64(length)), inRest(b, x))
	}
}

// byBothHalves suits a set whose rows of sixteen come in at most eight patterns. Each pattern has a
// bit: the high half looks up that of its row, and the low half those of the patterns that have it.
func byBothHalves(members *[256]bool) (int, func(*ir.Builder, ir.Value) ir.Value) {
	var patterns [][lookupLanes]bool
	var byLow, byHigh [lookupLanes]ir.Bits
	for high := range byHigh {
		row := [lookupLanes]bool(members[high*lookupLanes:])
		if row == [lookupLanes]bool{} {
			continue
		}
		if !slices.Contains(patterns, row) {
			patterns = append(patterns, row)
		}
		byHigh[high] = 1 << slices.Index(patterns, row)
		for low, is := range row {
			byLow[low] |= choose(is, byHigh[high], 0)
		}
	}
	if len(patterns) > 8 {
		return 0, nil
	}
	isASCII := !slices.Contains(members[0x80:], true) // then the look-up's zero for other bytes is right
	return choose(isASCII, 6, 7), func(b *ir.Builder, x ir.Value) ir.Value {
		low := b.Do(ir.Lookup, b.ConstLanes(ir.I8, byLow[:]), choose(isASCII, x, b.DoConst(ir.And, x, lookupLanes-1)))
		high := b.Do(ir.Lookup, b.ConstLanes(ir.I8, byHigh[:]), b.DoConst(ir.ShrU, x, 4))
		return b.DoConst(ir.Ne, b.Do(ir.And, low, high), 0)
	}
}
