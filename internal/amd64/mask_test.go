package amd64

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/mach"
)

// numbers returns a type that a register holds that many lanes of.
func (m maker) numbers(lanes int) ir.Type {
	for {
		if t := (ir.I8 + ir.Elem(m.r.IntN(6))).Vector(lanes); t.Size() <= m.on.VectorBytes {
			return t
		}
	}
}

// bools returns a mask made in any of the ways that legal IR has.
func (m maker) bools(lanes, depth int) ir.Value {
	t := m.numbers(lanes)
	switch k := m.r.IntN(14); {
	case k < 4 && depth > 0:
		return m.Do(ir.And+ir.Op(k), m.bools(lanes, depth-1), m.bools(lanes, depth-1))
	case k == 4 && depth > 0:
		return m.Not(m.bools(lanes, depth-1))
	case k == 5 && depth > 0 && lanes < 64:
		return m.Slice(m.bools(2*lanes, depth-1), m.r.IntN(lanes+1), lanes)
	case k == 6 && depth > 0 && lanes >= 16:
		return m.Concat(m.bools(lanes/2, depth-1), m.bools(lanes/2, depth-1))
	case k == 7:
		return m.Splat(m.operand(ir.Bool.Scalar(), true), lanes)
	case k == 8:
		return m.ConstLanes(ir.Bool, edgeLanes(m.r, ir.Bool.Vector(lanes)))
	case t.Elem.IsFloat():
		return m.Do(ir.FEq+ir.Op(m.r.IntN(4)), m.operand(t, true), m.operand(t, true))
	case k == 9:
		return m.DoConst(ir.Eq+ir.Op(m.r.IntN(3)), m.Do(ir.And, m.operand(t, false), m.operand(t, true)), 0)
	}
	return m.Do(ir.Eq+ir.Op(m.r.IntN(6)), m.operand(t, true), m.operand(t, true))
}

// selectBetween chooses by a random mask between v and zero, one of its operands, or anything else.
func (m maker) selectBetween(v ir.Value, operands []ir.Value) ir.Value {
	t := m.Type(v)
	others := slices.DeleteFunc(slices.Clone(operands), func(x ir.Value) bool { return m.Type(x) != t })
	others = append(others, m.Zero(t), m.operand(t, true))
	sides := []ir.Value{v, others[m.r.IntN(len(others))]}
	first := m.r.IntN(2)
	return m.Do(ir.Select, m.mask(t), sides[first], sides[1-first])
}

// formula returns a random tree of bitwise ops, rotations and bitcasts over a few leaves.
func (m maker) formula(leaves []ir.Value, depth int) ir.Value {
	t := m.Type(leaves[0])
	switch k := m.r.IntN(8); {
	case depth == 0 || k == 7:
		return leaves[m.r.IntN(len(leaves))]
	case k == 6:
		return m.Not(m.formula(leaves, depth-1))
	case k == 5 && t.Elem > ir.I8:
		x, by := m.formula(leaves, depth-1), m.r.Int64N(int64(t.Elem.Bits()))
		return m.Do(ir.Or, m.DoConst(ir.Shl, x, by), m.DoConst(ir.ShrU, x, int64(t.Elem.Bits())-by))
	case k == 4:
		return m.Bitcast(t.Elem, m.Not(m.Bitcast(ir.I8, m.formula(leaves, depth-1))))
	default:
		return m.Do(ir.And+ir.Op(k%4), m.formula(leaves, depth-1), m.formula(leaves, depth-1))
	}
}

func TestMasksAndTernaryLogic(t *testing.T) {
	t.Run(tierAVX512.Name, func(t *testing.T) {
		r := rand.New(rand.NewPCG(17, 18))
		for range tierAVX512.count(1500) {
			m := tierAVX512.newMaker(r)
			typ := m.numbers(2 << r.IntN(6))
			ints := typ.AsInt()
			leaves := []ir.Value{m.operand(ints, false), m.operand(ints, true), m.operand(ints, true), m.operand(ints, true)}
			bitwise := m.formula(leaves[:1+r.IntN(4)], 3)
			if r.IntN(2) == 0 {
				bitwise = m.selectBetween(bitwise, leaves)
			}
			m.run(t, 4, m.Do(ir.MaskBits, m.bools(typ.Lanes(), 3)), m.selectBetween(m.operand(typ, true), nil), bitwise)
		}
	})
}

// busyLoop keeps n vectors and n masks in registers around a loop that polls. Each trip adds one to
// the lanes of vector i that mask i has on, and then turns that mask over.
func busyLoop(n int) *ir.Func {
	b, typ := ir.NewBuilder("busy"), ir.I32.Vector(16)
	b.Lowered = true
	p, trips := b.Param("p", ir.Ptr.Scalar(), 0), b.Param("trips", ir.I64.Scalar(), 0)
	at := func(i int) ir.Address { return ir.Address{Buffer: p, Offset: int64(i * typ.Size())} }
	first := []ir.Value{trips}
	for i := range n {
		first = append(first, b.Load(typ, at(i), ir.None))
	}
	for i := range tierAVX512.MaskRegs {
		first = append(first, b.DoConst(ir.Ne, b.DoConst(ir.And, first[1], 1<<i), 0))
	}
	loop, now := b.Loop(first...)
	b.BreakIf(b.DoConst(ir.Eq, now[0], 0), 0, loop, now[1:1+n]...)
	b.Do(ir.Poll)
	next, masks := []ir.Value{b.DoConst(ir.Add, now[0], -1)}, now[1+n:]
	for i, x := range now[1 : 1+n] {
		next = append(next, b.Do(ir.Select, masks[i%len(masks)], b.DoConst(ir.Add, x, 1), x))
	}
	for _, mask := range masks {
		next = append(next, b.Not(mask))
	}
	b.Continue(loop, next...)
	for i, x := range b.End() {
		b.Store(at(i), x, ir.None)
	}
	return b.Finish()
}

func TestEveryRegisterSurvivesAYield(t *testing.T) {
	t.Run(tierAVX512.Name, func(t *testing.T) {
		const vectors, trips = 31, 20001
		l := tierAVX512.compileAndLoad(t, busyLoop(vectors), 0)
		var restored [mach.NumClasses]int
		for _, move := range l.p.f.Yields[0].Restore {
			restored[mach.PReg(move.To).Class()]++
		}
		if restored[mach.Vector] < vectors || restored[mach.Mask] != tierAVX512.MaskRegs {
			t.Fatalf("a yield restores %v registers of each class\n%s", restored, listing(l.p))
		}
		if !tierAVX512.runs {
			t.Skip("compiled, but this CPU cannot run it")
		}
		// A second goroutine runs the same code on other values whenever the first yields.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		var running, overlaps atomic.Int32
		done := make(chan struct{})
		for seed := range int32(2) {
			go func() {
				defer func() { done <- struct{}{} }()
				for try := 0; overlaps.Load() < 6 && try < 1e5 && !t.Failed(); try++ {
					data := make([]int32, 16*vectors)
					for i := range data {
						data[i] = int32(i*37) ^ -seed
					}
					before, layout := slices.Clone(data), l.p.Layout()
					block := jit.NewBlock(layout)
					block.SetPointer(layout.Params[0], unsafe.Pointer(&data[0]))
					block.Set(layout.Params[1], trips)
					overlaps.Add(running.Add(1) - 1)
					l.code.Call(block.Pointer())
					running.Add(-1)
					for i, x := range data {
						if want := before[i] + trips/2 + before[i%16]>>(i/16%tierAVX512.MaskRegs)&1; x != want {
							t.Errorf("lane %d of vector %d is %d, want %d", i%16, i/16, x, want)
							return
						}
					}
				}
			}()
		}
		<-done
		<-done
		if overlaps.Load() == 0 {
			t.Error("the code never yielded")
		}
	})
}
