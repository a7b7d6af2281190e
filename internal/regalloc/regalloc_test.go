package regalloc

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftsimd/weft/internal/mach"
)

var seeds = flag.Int("seeds", 1500, "how many random functions to allocate")

// The test machine has one op of each awkward kind.
const (
	opDef = mach.FirstOp + iota
	opUse
	opThree
	opTwo
	opFour
	opEarly
	opGather
	opDiv
	opMulx
	opLoad
	opStore
	numOps
)

func testMachine(regs int) *mach.Machine {
	r0, r2 := mach.In(mach.Phys(mach.Scalar, 0)), mach.In(mach.Phys(mach.Scalar, 2))
	swap := func(op mach.Op) mach.Alt { return mach.Alt{Op: op, From: [mach.MaxOperands]uint8{0, 2, 1}} }
	return mach.Machine{
		Regs:  [...]uint32{0xffff, 0xffffffff, 0xfe},
		Width: [...]uint8{8, 32, 8},
		Folds: func(_ mach.Op, size uint8, _ int, v *mach.Value) bool { return size <= v.Size },
		Shapes: []mach.Shape{
			opDef:    mach.NewShape([]mach.Role{mach.Def}),
			opUse:    mach.NewShape([]mach.Role{0}),
			opThree:  mach.NewShape([]mach.Role{mach.Def, 0, mach.OrMem}, swap(opThree)),
			opTwo:    mach.NewShape([]mach.Role{mach.Def | mach.Tied, 0, mach.OrMem}, swap(opTwo)),
			opFour:   mach.NewShape([]mach.Role{mach.Def, 0, mach.OrMem, 0}),
			opEarly:  mach.NewShape([]mach.Role{mach.Def | mach.Early, mach.Def | mach.Early, mach.OrMem}),
			opGather: mach.NewShape([]mach.Role{mach.Def | mach.Tied | mach.Early, 0, 0, mach.Def | mach.Tied | mach.Early, 0}),
			opDiv:    mach.NewShape([]mach.Role{mach.Def | r0, mach.Def | r2, r0, r2, mach.OrMem}),
			opMulx:   mach.NewShape([]mach.Role{mach.Def, r2, mach.OrMem}),
			opLoad:   mach.NewShape([]mach.Role{mach.Def, mach.OrMem}),
			opStore:  mach.NewShape([]mach.Role{mach.OrMem, 0}),
		},
	}.Limit(regs)
}

// A generator makes a random structured function.
type generator struct {
	*rand.Rand
	f       *mach.Func
	scope   []mach.Reg
	targets []*mach.Block
	root    mach.Reg
	budget  int
	cold    bool
}

var kinds = []mach.Value{
	{Class: mach.Scalar, Size: 8}, {Class: mach.Vector, Size: 16}, {Class: mach.Vector, Size: 32}, {Class: mach.Mask, Size: 8},
}

func randomFunc(seed uint64, size int) *mach.Func {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), f: mach.NewFunc(nil, 0, 0), budget: size}
	for i := range 12 {
		home := []mach.Operand{g.f.NewSlot(mach.Slot{Size: 8}), mach.Imm(0), g.f.Pool.Add([]byte{byte(i)})}[i/len(kinds)]
		g.scope = append(g.scope, g.f.NewValue(kinds[i%len(kinds)].At(home)))
	}
	g.root = g.scope[0]
	for g.budget > 0 && g.sequence(0) {
	}
	g.f.Finish()
	return g.f
}

func (g *generator) pick(like mach.Value) mach.Reg {
	for {
		i := len(g.scope) - 1 - g.IntN(1+g.IntN(len(g.scope)))
		if v := g.f.Values[g.scope[i]]; v.Class == like.Class && v.Size == like.Size {
			return g.scope[i]
		}
	}
}

func (g *generator) fresh(v mach.Value) mach.Reg {
	if v.Class == mach.Scalar && g.IntN(3) == 0 {
		v.Root = g.root
	}
	return g.f.NewValue(v)
}

func (g *generator) inst() {
	op := opDef + mach.Op(g.IntN(int(numOps-opDef)))
	kind := kinds[g.IntN(len(kinds))]
	if op == opDiv || op == opMulx {
		kind = kinds[0]
	}
	var args []mach.Operand
	var defs []mach.Reg
	for _, role := range testShapes[op].Roles {
		switch {
		case role&mach.Def != 0:
			defs = append(defs, g.fresh(kind))
			args = append(args, mach.R(defs[len(defs)-1]))
		case role&mach.OrMem != 0 && (op == opStore || op == opLoad || op == opTwo && g.IntN(3) == 0):
			args = append(args, mach.Mem(g.pick(kinds[0]), 0).Indexed(g.pick(kinds[0]), 4))
		default:
			args = append(args, mach.R(g.pick(kind)))
		}
	}
	g.f.Emit(op, int(kind.Size), args...)
	g.scope = append(g.scope, defs...)
}

var testShapes = testMachine(MinRegs).Shapes

func (g *generator) newTarget() *mach.Block {
	params := make([]mach.Reg, g.IntN(1+g.IntN(12)))
	for i := range params {
		params[i] = g.fresh(kinds[g.IntN(len(kinds))])
	}
	return g.f.NewBlock(params...)
}

func (g *generator) jump(to *mach.Block) {
	var args []mach.Reg
	for _, p := range to.Params {
		args = append(args, g.pick(g.f.Values[p]))
	}
	g.f.Jump(to, args...)
}

func (g *generator) place(b *mach.Block) {
	b.Cold = g.cold
	g.f.Place(b)
	g.scope = append(g.scope, b.Params...)
}

// arm fills b, ending at next or at some enclosing target.
func (g *generator) arm(b, next *mach.Block, depth int) {
	scope := len(g.scope)
	g.place(b)
	if g.sequence(depth + 1) {
		if g.IntN(4) == 0 {
			next = g.targets[g.IntN(len(g.targets))]
		}
		g.jump(next)
	}
	g.scope = g.scope[:scope]
}

// sequence emits some statements, and reports whether their end is reachable.
func (g *generator) sequence(depth int) bool {
	for n := g.IntN(10); n > 0 && g.budget > 0; n-- {
		g.budget--
		k := g.IntN(12)
		if k == 0 {
			g.f.Poll()
			continue
		}
		if k > 3 || depth > 4 {
			g.inst()
			continue
		}
		targets, cold := len(g.targets), g.cold
		after := g.newTarget()
		g.targets = append(g.targets, after)
		yes, no := g.f.NewBlock(), g.f.NewBlock()
		scope, next := len(g.scope), after
		if k == 1 {
			next = g.newTarget()
			g.jump(next)
			g.place(next)
			g.targets = append(g.targets, next)
			g.inst()
		}
		g.f.Branch(0, yes, no)
		g.cold = cold || g.IntN(5) == 0
		g.arm(yes, after, depth)
		g.cold = cold
		g.arm(no, next, depth)
		g.targets, g.scope = g.targets[:targets], g.scope[:scope]
		if len(after.Preds) == 0 {
			return false
		}
		g.place(after)
	}
	return true
}

func TestRandomFunctions(t *testing.T) {
	for seed := range uint64(*seeds) {
		regs := []int{3, 4, 3, 6, 16}[seed%5]
		f, m := randomFunc(seed, 10+int(seed%120)), testMachine(regs)
		Allocate(f, m)
		if err := Check(f, m); err != nil {
			t.Fatalf("seed %d, %d registers: %v", seed, regs, err)
		}
		f.Discard()
	}
}

func TestCheckerNoticesALostMove(t *testing.T) {
	noticed, tried := 0, 0
	for seed := range uint64(200) {
		f, m := randomFunc(seed, 40), testMachine(3)
		Allocate(f, m)
		if b := f.Blocks[0]; len(b.Moves) > 0 {
			b.Moves = b.Moves[1:]
			if tried++; Check(f, m) != nil {
				noticed++
			}
		}
	}
	if noticed < tried*9/10 || tried < 100 {
		t.Errorf("the checker noticed %d of %d deleted moves", noticed, tried)
	}
}

// vectorLoop builds a loop that adds each of n constants to each of two sums,
// between code that needs all the registers. rare adds such code on a cold path.
func vectorLoop(n int, rare bool) *mach.Func {
	f := mach.NewFunc(nil, 0, 0)
	def := func(op mach.Op, args ...mach.Reg) mach.Reg {
		v := f.NewReg(mach.Vector, 32)
		operands := []mach.Operand{mach.R(v)}
		for _, arg := range args {
			operands = append(operands, mach.R(arg))
		}
		f.Emit(op, 32, operands...)
		return v
	}
	crowd := func() {
		var all []mach.Reg
		for range 8 {
			all = append(all, def(opDef))
		}
		for _, v := range all {
			f.Emit(opUse, 32, mach.R(v))
		}
	}
	passing := def(opDef)
	x, y := f.NewReg(mach.Vector, 32), f.NewReg(mach.Vector, 32)
	header := f.NewBlock(x, y)
	f.Jump(header, def(opDef), def(opDef))
	f.Place(header)
	for i := range n {
		c := f.NewValue(mach.Value{Class: mach.Vector, Size: 32}.At(f.Pool.Add([]byte{byte(i)})))
		x, y = def(opTwo, c, x), def(opThree, c, y)
	}
	if rare {
		cold, hot, join := f.NewBlock(), f.NewBlock(), f.NewBlock()
		f.Branch(0, cold, hot)
		cold.Cold = true
		f.Place(cold)
		crowd()
		f.Jump(join)
		f.Place(hot)
		f.Jump(join)
		f.Place(join)
	}
	latch, after := f.NewBlock(), f.NewBlock()
	f.Branch(0, latch, after)
	f.Place(latch)
	f.Jump(header, x, y)
	f.Place(after)
	crowd()
	def(opFour, x, y, passing)
	f.Finish()
	return f
}

func TestHotLoopsHaveNoMoves(t *testing.T) {
	for _, tc := range []struct {
		name             string
		constants, folds int
		rare             bool
	}{
		{"constants fit", 6, 0, false},
		{"spare constants are operands", 10, 10, false},
		{"a cold path pays for itself", 6, 0, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f, m := vectorLoop(tc.constants, tc.rare), testMachine(8)
			stats := Allocate(f, m)
			if err := Check(f, m); err != nil {
				t.Fatal(err)
			}
			moves, folds := 0, 0
			for _, b := range f.Blocks {
				if b.Loop == nil || b.Cold {
					continue
				}
				moves += len(b.Moves) + len(b.Passing)
				for _, in := range b.Insts {
					if hasMemory(&in) {
						folds++
					}
				}
			}
			if moves != 0 || folds != tc.folds || stats.LoopSpills != 0 || stats.Spills == 0 {
				t.Errorf("%d moves and %d memory operands in the loop, %+v; want 0 and %d, and spills only outside",
					moves, folds, stats, tc.folds)
			}
		})
	}
}

func TestSlotsAreReused(t *testing.T) {
	f := mach.NewFunc(nil, 0, 0)
	for range 50 {
		var all []mach.Reg
		for range 5 {
			all = append(all, f.NewReg(mach.Vector, 32))
			f.Emit(opDef, 32, mach.R(all[len(all)-1]))
		}
		for _, v := range all {
			f.Emit(opUse, 32, mach.R(v))
		}
	}
	f.Finish()
	if stats := Allocate(f, testMachine(3)); stats.Spills != 100 || f.Frame != 64 {
		t.Errorf("%d spills in a frame of %d bytes, want 100 in 64", stats.Spills, f.Frame)
	}
}

func TestCheckerNoticesOverlappingSlots(t *testing.T) {
	for _, c := range []struct {
		distance int32
		ok       bool
	}{{-32, true}, {-24, false}, {0, false}, {24, false}, {32, true}} {
		f, m := mach.NewFunc(nil, 0, 0), testMachine(3)
		var all []mach.Reg
		for i := range 5 {
			all = append(all, f.NewReg(mach.Vector, 32))
			f.Emit(opDef, 32, mach.R(all[i]))
		}
		for _, v := range slices.Backward(all) { // so that the first two are spilled
			f.Emit(opUse, 32, mach.R(v))
		}
		f.Finish()
		Allocate(f, m)
		f.Frame, f.Spills[all[0]], f.Spills[all[1]] = 96, 32, 32+c.distance
		if err := Check(f, m); (err == nil) != c.ok {
			t.Errorf("with slots of 32 bytes at a distance of %d, got %v", c.distance, err)
		}
	}
}
