package amd64

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftsimd/weft/internal/ir"
)

var rounds = flag.Int("rounds", 1, "how many times to repeat the random tests")

func (on tier) legalTypes() (types []ir.Type) {
	for e := ir.I8; e <= ir.F64; e++ {
		for lanes := 1; lanes*e.Size() <= on.VectorBytes; lanes *= 2 {
			types = append(types, e.Vector(lanes))
		}
	}
	return append(types, ir.Bool.Scalar())
}

// An opCase is one op at one set of types.
type opCase struct {
	op     ir.Op
	result ir.Type // where the operands leave it open
	args   []ir.Type
}

// legalCases lists every pure op at every type at which legal IR may hold it.
func (on tier) legalCases() (cases []opCase) {
	for _, op := range ir.Ops() {
		for _, t := range on.legalTypes() {
			add := func(result ir.Type, args ...ir.Type) {
				c := opCase{op, result, args}
				b := ir.NewBuilder("probe")
				b.Lowered = true
				in := ir.Instr{Op: op, Type: result}
				for i, arg := range args {
					in.Args[i] = b.Param("", arg, 0)
				}
				b.Return(b.Emit(in))
				if f := b.Finish(); ir.Verify(f) == nil {
					cases = append(cases, c)
				}
			}
			switch {
			case op >= ir.ZExt && op <= ir.Bitcast:
				for _, to := range on.legalTypes() {
					if to != t && (op == ir.Bitcast || on.Converts(op, t, to.Elem)) {
						add(to, t)
					}
				}
			case t.IsVector() && op == ir.Splat:
				add(t, t.Elem.Scalar())
			case t.IsVector() && op == ir.Insert:
				add(t, t, t.Elem.Scalar())
			case t.IsVector() && (op == ir.Extract || !on.hasMasks() && t.Elem.IsInt() && op >= ir.AnySet && op <= ir.SignBits):
				add(t, t)
			case !on.Has(op, t) || t.IsVector() && (op.IsCompare() || op == ir.Select):
			case op == ir.Select:
				add(t, ir.Bool.Scalar(), t, t)
			case op == ir.Blend:
				add(t, t.AsInt(), t, t)
			case op == ir.Lookup:
				add(t, ir.I8.Vector(16), t)
			case op == ir.Permute:
				add(t, t, t)
				add(t, t.Of(ir.F32), t)
			case (op == ir.MulAddPairs || op == ir.MulAddBytes || op == ir.SumBytes) && t.Size() < 8:
			default:
				add(t, slices.Repeat([]ir.Type{t}, op.Arity())...)
			}
		}
	}
	return cases
}

// A maker builds a function whose operands arrive in random ways.
type maker struct {
	*ir.Builder
	on     tier
	r      *rand.Rand
	memory ir.Value
}

func (on tier) newMaker(r *rand.Rand) maker {
	b := ir.NewBuilder("f")
	b.Lowered = true
	return maker{b, on, r, b.Param("p", ir.Ptr.Scalar(), 0)}
}

const memoryBytes = 1024

func (m maker) operand(t ir.Type, constOK bool) ir.Value {
	switch k := m.r.IntN(6); {
	case k == 0 && constOK:
		return m.ConstBits(t, edge(m.r, t.Elem))
	case k == 1 && constOK:
		return m.ConstLanes(t.Elem, edgeLanes(m.r, t))
	case k == 2 && t.Elem != ir.Bool:
		return m.Load(t, ir.Address{Buffer: m.memory, Offset: m.r.Int64N(memoryBytes - 64)}, ir.None)
	case k == 3 && t.Elem == ir.Bool:
		return m.Do(ir.LtS, m.operand(ir.I32.Scalar(), false), m.operand(ir.I32.Scalar(), true))
	case k == 3 && t.IsVector() && t.Size() < m.on.VectorBytes: // with something in the bytes above it
		return m.Slice(m.Param("", t.Elem.Vector(m.on.VectorBytes/t.Elem.Size()), 0), 0, t.Lanes())
	case k == 4 && t.IsVector() && m.r.IntN(3) == 0:
		return m.Splat(m.operand(t.Elem.Scalar(), false), t.Lanes())
	case k == 3 && t.Elem.IsInt() && t.Size() < 8 && !t.IsVector():
		return m.Convert(ir.Narrow, t.Elem, m.Param("", ir.I64.Scalar(), 0))
	}
	return m.Param("", t, 0)
}

func (m maker) mask(t ir.Type) ir.Value {
	if m.on.hasMasks() {
		return m.bools(t.Lanes(), 2)
	}
	x := m.Zero(t.AsInt())
	if m.r.IntN(3) > 0 {
		x = m.operand(t.AsInt(), true)
	}
	return m.Do(ir.MaskGtS, x, m.operand(t.AsInt(), true))
}

// run returns the values from the function, and tries it on edge values.
func (m maker) run(t *testing.T, trials int, results ...ir.Value) {
	t.Helper()
	m.Return(results...)
	f := m.Finish()
	if err := ir.Verify(f); err != nil {
		t.Fatal(err)
	}
	l := m.on.compileAndLoad(t, f, 3*m.r.IntN(2))
	if !m.on.runs {
		m.record(t, l, trials)
		return
	}
	for range trials {
		l.agree(t, randomBytes(m.r, memoryBytes), m.arguments(f)...)
	}
}

func (m maker) arguments(f *ir.Func) (args [][]ir.Bits) {
	for _, p := range f.Params {
		args = append(args, edgeLanes(m.r, f.Type(p)))
	}
	return args
}

// apply emits c on operands that keep the promises of legal IR.
func (m maker) apply(c opCase) ir.Value {
	in := ir.Instr{Op: c.op, Type: c.result}
	for i, t := range c.args {
		in.Args[i] = m.operand(t, true)
	}
	t, y := c.args[0], &in.Args[1]
	switch c.op {
	case ir.DivS, ir.RemS, ir.DivU, ir.RemU:
		*y = m.DoConst(ir.Or, m.DoConst(ir.AndNot, *y, 1), 2)
	case ir.Shl, ir.ShrS, ir.ShrU:
		if !t.IsVector() {
			*y = m.DoConst(ir.And, *y, int64(t.Elem.Bits()-1))
		} else if t.Elem == ir.I16 && !m.on.hasMasks() {
			*y = m.Splat(m.Extract(*y, 1), t.Lanes())
		}
	case ir.Blend, ir.AnySet, ir.AllSet:
		in.Args[0] = m.mask(t)
	case ir.FMA:
		for i, x := range in.Args[:3] {
			if m.r.IntN(2) == 0 {
				in.Args[i] = m.Do(ir.FNeg, x)
			}
		}
	case ir.SumBytes:
		x, y := in.Args[0], m.operand(t, true)
		byExtremes := m.Do(ir.Sub, m.Do(ir.MaxU, x, y), m.Do(ir.MinU, x, y))
		bySaturation := m.Do(ir.Or, m.Do(ir.SubSatU, x, y), m.Do(ir.SubSatU, y, x))
		in.Args[0] = []ir.Value{x, byExtremes, bySaturation}[m.r.IntN(3)]
	case ir.Add, ir.And, ir.Or:
		if x, by := in.Args[0], m.r.Int64N(5); t.Elem >= ir.I32 && !t.IsVector() && by > 0 {
			in.Args[0], *y = m.DoConst(ir.Shl, x, by), m.DoConst(ir.ShrU, x, int64(t.Elem.Bits())-by)
			if c.op == ir.And {
				in.Args[0], *y = x, m.DoConst(ir.Add, x, -1)
			}
		}
	case ir.Splat:
		if lanes := 2 << m.r.IntN(2); m.r.IntN(3) == 0 {
			in.Args[0] = m.Extract(m.operand(t.Elem.Vector(lanes), false), m.r.IntN(lanes))
		}
	case ir.Extract, ir.Insert:
		in.Imm = m.r.Int64N(int64(t.Lanes()))
	case ir.MaskF:
		in.Imm = m.r.Int64N(int64(ir.TestNotLe) + 1)
	}
	return m.Emit(in)
}

func TestEveryNativeOp(t *testing.T) { eachTier(t, testEveryNativeOp) }

func testEveryNativeOp(t *testing.T, on tier) {
	r, cases := rand.New(rand.NewPCG(3, 4)), on.legalCases()
	if len(cases) < 600 {
		t.Fatalf("only %d cases", len(cases))
	}
	for _, c := range cases {
		for range on.count(10) {
			m := on.newMaker(r)
			v := m.apply(c)
			// Users other than a return bring in the patterns that absorb their operands.
			switch typ, k := m.Type(v), r.IntN(3); {
			case k == 0 && typ.Elem == ir.Bool:
				v = m.apply(opCase{ir.Select, typ, []ir.Type{typ, ir.I64.Scalar(), ir.I64.Scalar()}})
			case k == 2 && typ.IsVector() && on.hasMasks():
				v = m.selectBetween(v, m.Args(v))
			case k == 0 && typ.Elem.IsInt():
				m.Store(ir.Address{Buffer: m.memory, Offset: 33}, v, ir.None)
				v = m.I64(0)
			case k == 1 && typ.Elem.IsInt() && !typ.IsVector():
				v = m.Convert(ir.ZExt, ir.I64, v)
			}
			m.run(t, 8, v)
		}
	}
}

// randomOrder returns a shuffle of two vectors of n lanes that is regular or not.
func randomOrder(r *rand.Rand, n int) func(k int) int {
	start, stride, group := r.IntN(2*n), r.IntN(6)-1, 1<<r.IntN(5)
	limit := n << r.IntN(2)
	switch r.IntN(6) {
	case 0:
		return func(k int) int { return (start + k*stride) & (limit - 1) }
	case 1:
		return func(k int) int { return (start/group*group + k/(2*group)*group + k%group + k/group%2*n) % (2 * n) }
	case 2:
		return func(k int) int { return (k ^ start) % limit }
	case 3:
		groups := r.Perm(128)
		return func(k int) int { return (groups[k/group]*group + k%group) % limit }
	case 4:
		return func(k int) int { return k%n + r.IntN(2)*n }
	}
	return func(int) int { return r.IntN(limit) }
}

func TestShuffles(t *testing.T) { eachTier(t, testShuffles) }

func testShuffles(t *testing.T, on tier) {
	r := rand.New(rand.NewPCG(5, 6))
	types := slices.DeleteFunc(on.legalTypes(), func(t ir.Type) bool { return !t.IsVector() })
	for range on.count(6000) {
		m, from := on.newMaker(r), types[r.IntN(len(types))]
		most := on.VectorBytes / from.Elem.Size()
		if r.IntN(2) == 0 {
			from = from.Elem.Vector(most)
		}
		lanes := max(most>>r.IntN(1+r.IntN(5)), 2)
		source := func() ir.Value {
			if k := r.IntN(8); k == 0 {
				return m.Zero(from)
			} else if k == 1 && from.Elem <= ir.I16 && from.Size() >= 8 {
				return m.pack(from)
			}
			return m.operand(from, false)
		}
		x := source()
		y := []ir.Value{x, source(), source()}[r.IntN(3)]
		// Open lanes are compared only after they are masked off.
		order, holes, keep := randomOrder(r, from.Lanes()), r.IntN(3) == 0, make([]ir.Bits, lanes)
		v := m.Shuffle(x, y, lanes, func(k int) int {
			if holes && r.IntN(3) == 0 {
				return ir.DontCare
			}
			keep[k] = from.Elem.Ones()
			return order(k)
		})
		e := from.AsInt().Elem
		m.run(t, 2, m.Do(ir.And, m.Bitcast(e, v), m.ConstLanes(e, keep)))
	}
}

// pack returns a t made by one or two levels of packing.
func (m maker) pack(t ir.Type) ir.Value {
	wide := (t.Elem + 1).Vector(t.Lanes() / 2)
	input := func() ir.Value {
		if t.Elem == ir.I8 && m.r.IntN(2) == 0 {
			return m.pack(wide)
		}
		return m.operand(wide, false)
	}
	return m.Do(ir.PackSatS+ir.Op(m.r.IntN(2)), input(), input())
}

func TestInsertChains(t *testing.T) { eachTier(t, testInsertChains) }

func testInsertChains(t *testing.T, on tier) {
	r := rand.New(rand.NewPCG(7, 8))
	for _, typ := range on.legalTypes() {
		for i := 0; i < on.count(10) && typ.IsVector(); i++ {
			m := on.newMaker(r)
			v := m.operand(typ, true)
			for range 1 + r.IntN(8) {
				v = m.Insert(v, m.operand(typ.Elem.Scalar(), true), r.IntN(typ.Lanes()))
			}
			m.run(t, 2, v)
		}
	}
}

func TestMemory(t *testing.T) { eachTier(t, testMemory) }

func testMemory(t *testing.T, on tier) {
	r := rand.New(rand.NewPCG(9, 10))
	i64 := ir.I64.Scalar()
	for _, typ := range on.legalTypes() {
		for i := 0; i < on.count(40) && typ.Elem != ir.Bool; i++ {
			m := on.newMaker(r)
			access := func() (at ir.Address, mask ir.Value) {
				small := m.DoConst(ir.And, m.operand(i64, true), 7)
				at = ir.Address{Buffer: m.memory, Index: small, Scale: r.Int64N(41) - 8, Offset: 100 + r.Int64N(300)}
				if r.IntN(3) == 0 {
					at.Buffer = m.Do(ir.PtrAdd, at.Buffer, m.DoConst(ir.Shl, m.DoConst(ir.And, m.operand(i64, true), 15), r.Int64N(5)))
				}
				if r.IntN(2) == 0 && !typ.IsVector() {
					mask = m.operand(ir.Bool.Scalar(), false)
				} else if r.IntN(2) == 0 && typ.IsVector() && on.MasksMemory(typ.Elem) {
					mask = m.mask(typ)
				}
				return at, mask
			}
			spread := func(at ir.Address, can bool) ir.Address {
				if index := typ.Of(ir.I32 + ir.Elem(r.IntN(2))); typ.IsVector() && can && index.Size() <= on.VectorBytes && r.IntN(2) == 0 {
					at.Index, at.Scale = m.DoConst(ir.Sub, m.DoConst(ir.And, m.operand(index, false), 31), 9), 1<<r.IntN(4)
				}
				return at
			}
			at, mask := access()
			loaded := m.Load(typ, spread(at, on.Gathers(typ.Elem)), mask)
			at, mask = access()
			m.Store(spread(at, on.Scatters(typ.Elem)), m.operand(typ, true), mask)
			if at, _ = access(); typ.IsVector() && typ.Lanes() <= on.PackedLanes(typ.Elem) {
				m.Emit(m.Access(ir.StorePacked, at, m.mask(typ), m.operand(typ, true)))
			}
			if at, _ = access(); typ.Elem.IsInt() {
				m.Store(at, m.Do(ir.Add, m.Load(typ, at, ir.None), m.operand(typ, true)), ir.None)
			}
			m.run(t, 3, loaded)
		}
	}
}

// condition returns a random tree of logic over comparisons.
func (m maker) condition(depth int, seen *[]ir.Value) (c ir.Value) {
	t := []ir.Type{ir.I32.Scalar(), ir.I64.Scalar(), ir.F32.Scalar(), ir.F64.Scalar()}[m.r.IntN(4)]
	switch k := m.r.IntN(10); {
	case k < 4 && depth > 0:
		c = m.Do(ir.And+ir.Op(k), m.condition(depth-1, seen), m.condition(depth-1, seen))
	case k == 4 && depth > 0:
		c = m.Not(m.condition(depth-1, seen))
	case k == 5 && len(*seen) > 0:
		return (*seen)[m.r.IntN(len(*seen))]
	case k == 6 && m.on.hasMasks():
		c = m.Do(ir.Any, m.bools(2<<m.r.IntN(6), 2))
	case k == 6:
		v := t.Elem.Vector(2 << m.r.IntN(2))
		c = m.Do(ir.AnySet+ir.Op(m.r.IntN(2)), m.Do(ir.And, m.mask(v), m.mask(v)))
	case t.Elem.IsFloat():
		c = m.Do(ir.FEq+ir.Op(m.r.IntN(4)), m.operand(t, true), m.operand(t, true))
	case k == 7:
		c = m.DoConst(ir.Eq+ir.Op(m.r.IntN(2)), m.Do(ir.And, m.operand(t, false), m.operand(t, true)), 0)
	default:
		c = m.Do(ir.Eq+ir.Op(m.r.IntN(6)), m.operand(t, true), m.operand(t, true))
	}
	*seen = append(*seen, c)
	return c
}

func TestConditions(t *testing.T) { eachTier(t, testConditions) }

func testConditions(t *testing.T, on tier) {
	r := rand.New(rand.NewPCG(11, 12))
	for range on.count(1000) {
		m := on.newMaker(r)
		var seen, results []ir.Value
		for range 3 {
			c := m.condition(3, &seen)
			switch typ := []ir.Elem{ir.I8, ir.I64, ir.F32, ir.F64}[r.IntN(4)].Scalar(); r.IntN(7) {
			case 0:
				m.Check(c, 7, m.operand(ir.I64.Scalar(), true), m.operand(ir.I64.Scalar(), true))
			case 1:
				results = append(results, c)
			case 2:
				one := r.Int64N(2)
				results = append(results, m.Do(ir.Select, c, m.I64(one), m.I64(1-one)))
			case 3, 4:
				results = append(results, m.Do(ir.Select, c, m.operand(typ, true), m.operand(typ, true)))
			default:
				arm := func() []ir.Value { return []ir.Value{m.operand(typ, true)} }
				results = append(results, m.IfElse(c, []ir.Flags{0, ir.Likely, ir.Unlikely}[r.IntN(3)], arm, arm)...)
			}
		}
		m.run(t, 10, results...)
	}
}
