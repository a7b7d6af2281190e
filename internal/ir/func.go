package ir

import (
	"slices"

	"github.com/weftsimd/weft/internal/diag"
)

// A Value is an instruction of a function. Values are dense, so side tables are slices.
// An operand's number is below its user's, except that a region precedes its contents.
type Value int32

// None is no value.
const None Value = 0

// MaxArgs is the most operands that an op other than a region or a jump has.
const MaxArgs = 4

// An Instr is an instruction. The comments on the ops say what Aux and Imm hold.
type Instr struct {
	Op    Op
	Flags Flags
	Type  Type
	Pos   Pos
	Aux   int32
	Args  [MaxArgs]Value // regions and jumps keep theirs elsewhere: see Func.Args
	Imm   int64
}

// A Region is the part of a Block, If, Loop, For or Attempt that does not fit in an Instr.
type Region struct {
	Args, Params, Results []Value // the parameters are in the order of their numbers, and so are the results
	Body, Else            []Value // only an If has an Else
	Jumps                 []Value // the breaks and continues that name it

	owner Value // its instruction; None if that is in no body
	end   Value // its contents and results are numbered from the owner up to here
}

// A node is an instruction with what else is kept for every value.
type node struct {
	Instr
	bounds int32 // where its range is; only integers have one of their own
	scope  int32 // while it is being built: see workspace
}

// A Func is a function. Its parameters and results are scalars, except in tests and within passes.
type Func struct {
	Name    string
	Params  []Value
	Results []Type
	Body    []Value
	Pool    *Pool

	// Lowered is set once the ops have been chosen for a target.
	// From then on builders only fold and share, and introduce no other op.
	Lowered bool

	unsettled bool // a copy would be simpler: instructions have come together that were built apart
	clean     bool // Clean made it
	twins     bool // some pure instruction equals one that it could not see

	verbatim bool // its builder neither simplifies nor shares

	instrs   []node
	ranges   []Range
	regions  []*Region
	jumpArgs [][]Value
	storage  *storage
}

// NumValues returns the size of a table that is indexed by f's values.
func (f *Func) NumValues() int { return len(f.instrs) }

// NumRegions bounds the number of f's regions.
func (f *Func) NumRegions() int { return len(f.regions) }

// At returns v's instruction. While f is being built, the pointer goes stale with the next one.
func (f *Func) At(v Value) *Instr { return &f.instrs[v].Instr }

// Op returns v's op.
func (f *Func) Op(v Value) Op { return f.instrs[v].Op }

// Type returns v's type.
func (f *Func) Type(v Value) Type { return f.instrs[v].Type }

// Arg returns operand i of v, which is neither a region nor a jump.
func (f *Func) Arg(v Value, i int) Value { return f.instrs[v].Args[i] }

// Args returns the operands of any instruction.
func (f *Func) Args(v Value) []Value {
	in := &f.instrs[v]
	t := traits[in.Op]
	if t.props&(region|jump) == 0 {
		return in.Args[:t.arity]
	}
	if t.props&jump != 0 {
		return f.jumpArgs[in.Aux]
	}
	return f.regions[in.Aux].Args
}

// Region returns the region of v.
func (f *Func) Region(v Value) *Region { return f.regions[f.instrs[v].Aux] }

// Extent returns a range of numbers that holds the region v, its contents and its results.
// Constants apart, it holds no value that was made before or after v.
func (f *Func) Extent(v Value) (first, end Value) { return v, f.Region(v).end }

// Target returns the region that a break or continue names, or that has v as a parameter or
// result. It is None for a return and for a parameter of the function.
func (f *Func) Target(v Value) Value { return Value(f.instrs[v].Imm) }

// Carried returns the values that loop v passes from one iteration to the next, without the
// counter: its parameters, their first values and, if it is counted, the matching results.
func (f *Func) Carried(v Value) (params, first, results []Value) {
	switch r := f.Region(v); f.Op(v) {
	case For:
		return r.Params[1:], r.Args[2:], r.Results
	case Attempt:
		return r.Params[1:], r.Args[2:], r.Results[1:]
	default:
		return r.Params, r.Args, nil
	}
}

// Incoming returns every value that may become v, a parameter or result of a region.
// It is empty for counters and for the parameters of the function.
func (f *Func) Incoming(v Value) []Value { return f.AppendIncoming(nil, v) }

// column returns which of the values that its region carries or gives is v. It is -1 for a counter.
func (f *Func) column(v Value) int {
	r, op := f.Region(f.Target(v)), f.Op(f.Target(v))
	joins, own := r.Results, op == Attempt
	if f.Op(v) == Param {
		joins, own = r.Params, op.IsCounted()
	}
	i := int(v - joins[0])
	if i >= len(joins) || joins[i] != v { // Clean has dropped some
		i, _ = slices.BinarySearch(joins, v)
	}
	return i - choose(own, 1, 0)
}

// AppendIncoming appends to from what Incoming returns.
func (f *Func) AppendIncoming(from []Value, v Value) []Value {
	owner := f.Target(v)
	if owner == None {
		return from
	}
	r, slot, by := f.Region(owner), f.column(v), Break
	if slot < 0 {
		return from
	}
	from = slices.Grow(from, len(r.Jumps)+1)
	if f.Op(v) == Param || f.Op(owner).IsCounted() {
		_, first, _ := f.Carried(owner)
		from, by = append(from, first[slot]), Continue
	}
	for _, j := range r.Jumps {
		if f.Op(j) == by {
			from = append(from, f.Args(j)[slot])
		}
	}
	return from
}

// FallsThrough reports whether control can pass from v to the instruction after it.
func (f *Func) FallsThrough(v Value) bool {
	switch in := &f.instrs[v]; {
	case in.Op == Check || in.Op == Require:
		return true // even if it always fails, a jump follows it
	case in.Op.IsRegion() && !in.Op.IsCounted():
		return slices.ContainsFunc(f.Region(v).Jumps, func(j Value) bool { return f.Op(j) == Break })
	default:
		return !in.Op.IsJump()
	}
}

// Root returns the pointer that buffer is derived from.
func (f *Func) Root(buffer Value) Value {
	for f.Op(buffer) == Span || f.Op(buffer) == PtrAdd {
		buffer = f.Arg(buffer, 0)
	}
	return buffer
}

// Accessed returns the type that v, a memory op, reads or writes.
func (f *Func) Accessed(v Value) Type {
	if f.Op(v) == Load {
		return f.Type(v)
	}
	return f.Type(f.Arg(v, ArgValue))
}

// IsUnmasked reports whether v, a memory op, has all its lanes on.
func (f *Func) IsUnmasked(v Value) bool { return f.Is(f.Arg(v, ArgMask), 1) }

// IsSafe reports whether v, a Load, is in bounds whatever its mask and the branch that it is in.
func (f *Func) IsSafe(v Value) bool { return f.Is(f.Arg(v, ArgSafe), 1) }

// IsIrregular reports whether v is an access with a mask, or with an index for each lane.
func (f *Func) IsIrregular(v Value) bool {
	return f.Op(v).IsMemory() && (!f.IsUnmasked(v) || f.Type(f.Arg(v, ArgIndex)).IsVector())
}

// Place returns where in the source v comes from.
func (f *Func) Place(v Value) diag.Pos { return f.Pool.Place(f.instrs[v].Pos) }

// Text returns the bytes of a Data, and what the source calls a Param, Result or Span, if anything.
func (f *Func) Text(v Value) string {
	switch in := &f.instrs[v]; in.Op {
	case Data, Param, Result, Span:
		return f.Pool.texts[in.Aux]
	}
	return ""
}

// Order returns the lanes that v, a Shuffle, takes.
func (f *Func) Order(v Value) []int {
	table := f.Pool.tables[f.instrs[v].Aux]
	order := make([]int, len(table))
	for k, from := range table {
		order[k] = int(int64(from))
	}
	return order
}

// NotOf returns x if v is the complement of x, written as an Xor.
func (f *Func) NotOf(v Value) (x Value, ok bool) {
	in := &f.instrs[v]
	return in.Args[0], in.Op == Xor && f.Is(in.Args[1], -1)
}

// Rotation reports whether x and y are two constant shifts of one value that lose no bit, so that
// their Or is that value rotated to the left.
func (f *Func) Rotation(x, y Value) (of Value, left int64, ok bool) {
	up, down := f.At(x), f.At(y)
	if up.Op == ShrU {
		up, down = down, up
	}
	if up.Op != Shl || down.Op != ShrU || up.Args[0] != down.Args[0] {
		return None, 0, false
	}
	left, ok = f.Int(up.Args[1])
	width := int64(up.Type.Elem.Bits())
	return up.Args[0], left, ok && 0 < left && left < width && f.Is(down.Args[1], width-left)
}

// WithoutUnusedParams returns a view of f that has only the parameters that it uses, and where f has those.
func (f *Func) WithoutUnusedParams() (pruned *Func, kept []int) {
	pruned, uses := new(*f), f.Uses()
	pruned.Params = nil
	for i, p := range f.Params {
		if uses[p] > 0 {
			pruned.Params, kept = append(pruned.Params, p), append(kept, i)
		}
	}
	return pruned, kept
}

// Types returns the types of values.
func (f *Func) Types(values []Value) []Type {
	types := make([]Type, len(values))
	for i, x := range values {
		types[i] = f.Type(x)
	}
	return types
}
