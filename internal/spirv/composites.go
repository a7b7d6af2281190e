package spirv

import (
	"slices"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// This file holds the formulas that arrange leaves.

func same(a operands) value {
	if x := a.args[0]; x.opaque && x.kind != a.result.kind {
		a.wrong("its types do not agree")
	}
	return value{a.result, a.args[0].leaves, a.args[0].ref}
}

func construct(a operands) (leaves []ir.Value) {
	for _, x := range a.args {
		leaves = append(leaves, x.leaves...)
	}
	return leaves
}

// part returns where in a composite the instruction's literals lead.
func (a operands) part(ty *typ) (from, to int) {
	a.spend(len(a.in.literals))
	for _, k := range a.in.literals {
		child, ok := ty.child(uint64(k))
		if !ok {
			a.wrong("the index %d selects nothing", k)
		}
		ty, from = child.typ, from+child.leaf
	}
	return from, from + ty.leaves
}

func extract(a operands) []ir.Value {
	from, to := a.part(a.args[0].typ)
	return a.args[0].leaves[from:to:to]
}

func insert(a operands) []ir.Value {
	from, to := a.part(a.args[1].typ)
	return slices.Concat(a.args[1].leaves[:from], a.sized(0, to-from), a.args[1].leaves[to:])
}

func shuffle(a operands) (leaves []ir.Value) {
	const dontCare = 0xffffffff
	both := construct(a)
	for _, k := range a.in.literals {
		if k == dontCare {
			leaves = append(leaves, a.Zero(a.Type(both[0])))
		} else if k < uint32(len(both)) {
			leaves = append(leaves, both[k])
		} else {
			a.wrong("the index %d selects nothing", k)
		}
	}
	return leaves
}

func choose(a operands) []ir.Value {
	a.matching(a.result, a.args[1].leaves)
	a.matching(a.result, a.args[2].leaves)
	return a.componentwise(a.result.leaves, plain(ir.Select))
}

// component returns the last operand as an index into the first, a vector.
func (a operands) component() ir.Value {
	if a.args[0].kind != vector {
		a.wrong("its operand is not a vector")
	}
	return a.within(a.sized(len(a.args)-1, 1)[0], a.args[0].count)
}

func extractDynamic(a operands) []ir.Value {
	return []ir.Value{a.Choose(a.component(), a.args[0].leaves)}
}

func insertDynamic(a operands) (leaves []ir.Value) {
	index := a.component()
	x := a.matching(a.args[0].part, a.args[1].leaves)[0]
	for k, old := range a.args[0].leaves {
		leaves = append(leaves, a.Do(ir.Select, a.DoConst(ir.Eq, index, int64(k)), x, old))
	}
	return leaves
}

func reduce(op ir.Op) formula {
	return func(a operands) []ir.Value {
		x := a.args[0].leaves[0]
		for _, y := range a.args[0].leaves[1:] {
			x = a.Do(op, x, y)
		}
		return []ir.Value{x}
	}
}

// pair makes a structure of two members.
func pair(f, g scalarFormula) formula {
	return func(a operands) []ir.Value {
		n := len(a.args[0].leaves)
		return append(a.componentwise(n, f), a.componentwise(n, g)...)
	}
}

// throughPointer stores the second member of a pair to the last operand.
func throughPointer(f formula) formula {
	return func(a operands) []ir.Value {
		both := f(operands{a.translator, a.result, a.args[:1]})
		a.store(a.args[1], both[len(both)/2:])
		return both[:len(both)/2]
	}
}

// bitcast regroups the words of its operand, the low ones first.
func bitcast(a operands) (leaves []ir.Value) {
	x, to := a.args[0], a.result.elem
	if x.words != a.result.words || !(x.elem.IsInt() || x.elem.IsFloat()) || !(to.IsInt() || to.IsFloat()) {
		a.wrong("its operand and its result are not numbers of the same size")
	}
	for k := range a.result.leaves {
		switch {
		case x.elem.Size() < to.Size():
			leaves = append(leaves, a.Join(to, x.leaves[2*k], x.leaves[2*k+1]))
		case x.elem.Size() > to.Size():
			leaves = append(leaves, a.Bitcast(to, a.Half(x.leaves[k/2], k%2)))
		default:
			leaves = append(leaves, a.Bitcast(to, x.leaves[k]))
		}
	}
	return leaves
}

func pack(p gpu.Packing) *opcode {
	return all("w=s", func(a operands) []ir.Value { return []ir.Value{a.Pack(p, a.sized(0, p.Len()))} })
}

func unpack(p gpu.Packing) *opcode {
	return all("s=w", func(a operands) (leaves []ir.Value) {
		for k := range p.Len() {
			leaves = append(leaves, a.Unpack(p, a.sized(0, 1)[0], k))
		}
		return leaves
	})
}
