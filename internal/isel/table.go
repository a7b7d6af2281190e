package isel

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// A tree of Ifs that only compare one small integer with constants is a jump table. The table is
// filled by running the tree on each value that the integer can have, so the flag ir.Dense promises
// nothing: wherever a pass has put something else in the tree, that is a leaf.

// A TableJumper is a Target that can jump through a mach.Table.
type TableJumper interface {
	// JumpThrough goes to the address table plus the signed entry of it that index names.
	JumpThrough(table, index mach.Reg)
}

// The bounds on the entries of a table, and on its leaves, below which comparing is as quick.
const (
	maxEntries = 1 << 14
	minLeaves  = 4
)

// tested returns the I64 that v compares with a constant, if v is a dense If that nothing breaks from.
func (s *Selector) tested(v ir.Value) ir.Value {
	f := s.IR
	if f.Op(v) != ir.If || f.At(v).Flags&ir.Dense == 0 || len(f.Region(v).Jumps) > 0 {
		return ir.None
	}
	cond := f.Args(v)[0]
	if x, y := f.Arg(cond, 0), f.Arg(cond, 1); f.Op(cond).IsCompare() && f.Type(x) == ir.I64.Scalar() && f.IsConst(y) {
		return x
	}
	return ir.None
}

// node returns the If that body consists of, if that tests x. Conditions that wait for their users do not count.
func (s *Selector) node(body []ir.Value, x ir.Value) ir.Value {
	last := body[len(body)-1]
	if s.tested(last) != x || slices.ContainsFunc(body[:len(body)-1], func(v ir.Value) bool {
		return !s.IR.Op(v).IsCompare() || !s.values[v].deferred
	}) {
		return ir.None
	}
	return last
}

// leaf returns the body that the tree v comes to if x is k.
func (s *Selector) leaf(v, x ir.Value, k ir.Bits) (body []ir.Value) {
	f := s.IR
	for ; v != ir.None; v = s.node(body, x) {
		r := f.Region(v)
		cond := f.At(r.Args[0])
		if body = r.Else; f.Eval(cond, [ir.MaxArgs][]ir.Bits{{k}, f.Lanes(cond.Args[1])})[0] != 0 {
			body = r.Body
		}
	}
	return body
}

// table selects the If v as a jump table if it can, and reports whether it did.
func (s *Selector) table(v ir.Value) bool {
	f, x := s.IR, s.tested(v)
	if x == ir.None {
		return false
	}
	jumper, ok := s.target.(TableJumper)
	if !ok {
		return false
	}
	entries := min(f.Range(x).UMax, maxEntries) + 1
	if known := s.regionOf(v).entries; known != 0 {
		entries = min(entries, uint64(known))
	}
	if entries > maxEntries {
		s.passBound(v, x)
		return false
	}
	var leaves [][]ir.Value
	numbers, leafOf := map[ir.Value]int{}, make([]int, entries) // a leaf is known by its first instruction
	for k := range entries {
		body := s.leaf(v, x, k)
		if _, seen := numbers[body[0]]; !seen {
			numbers[body[0]], leaves = len(leaves), append(leaves, body)
		}
		leafOf[k] = numbers[body[0]]
	}
	if len(leaves) < minLeaves {
		return false
	}
	succs, targets := make([]*mach.Block, len(leaves)), make([]*mach.Block, entries)
	for i := range succs {
		succs[i] = s.newBlock(s.F.Current().Cold)
	}
	for k, leaf := range leafOf {
		targets[k] = succs[leaf]
	}
	index := s.Reg(x)
	jumper.JumpThrough(s.addressOf(s.F.NewTable(succs, targets).Operand), index)
	for i, body := range leaves {
		s.F.Place(succs[i])
		s.body(body, ir.None)
	}
	return true
}

// passBound tells the tree in the first arm of v how small x is there, if v tests that.
func (s *Selector) passBound(v, x ir.Value) {
	f, r := s.IR, s.IR.Region(v)
	limit, _ := f.Bits(f.Arg(r.Args[0], 1))
	below := f.Op(r.Args[0]) == ir.LtU || f.Op(r.Args[0]) == ir.LtS && f.Range(x).Min >= 0
	if inner := r.Body[len(r.Body)-1]; below && limit <= maxEntries && s.tested(inner) == x {
		s.regionOf(inner).entries = int32(limit)
	}
}
