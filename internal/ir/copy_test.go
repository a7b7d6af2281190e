package ir_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// simplified returns text as a builder leaves it, so that copies of its instructions can be faithful.
func simplified(t *testing.T, text string) *ir.Func { return ir.Clean(parse(t, text)) }

func TestACopySimplifiesAndSharesWhatAHookChanges(t *testing.T) {
	f := simplified(t, `func f(x i32, y i32) i32, i32, i32 {
		a = popcount x
		b = sub a, y
		c = add b, x
		d = mul x, y
		e = mul a, y
		g = xor d, e
		return b, c, g
	}`)
	got := ir.Clean(ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if f.Op(v) == ir.PopCount {
			c.Set(v, c.Get(f.Arg(v, 0)))
		}
		return f.Op(v) == ir.PopCount
	}))
	want := simplified(t, `func f(x i32, y i32) i32, i32, i32 {
		b = sub x, y
		c = add x, b
		return b, c, i32(0)
	}`)
	if diff := cmp.Diff(want.String(), got.String()); diff != "" {
		t.Error(diff)
	}
}

const twoLoops = `func f(xs ptr, n i64, k i64) {
	m = mul k, k
	for L0 i = 0, n () {
		v = add i, m
		store xs[i*8], v
		continue L0()
	}
	for L1 j = 0, n () {
		w = itof f32 j
		store xs[j*4], w
		continue L1()
	}
	return
}`

func TestAForkKeepsItsCopiesToItself(t *testing.T) {
	f := simplified(t, twoLoops)
	square, loop := f.Body[0], f.Body[1]
	counter := f.Region(loop).Params[0]
	ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if v != loop {
			return false
		}
		before, fork, one := c.Get(square), c.ForkIn(loop), c.B.I64(1)
		if got := fork.Get(square); got != before {
			t.Errorf("the fork has %d for a value before its region, want %d", got, before)
		}
		fork.SetAll([]ir.Value{square, counter}, []ir.Value{one, one})
		if again := fork.Fork(); again.Get(square) != one || again.Get(counter) != one {
			t.Error("a fork of the fork lacks its copies")
		}
		if c.Get(square) != before || c.Get(counter) != ir.None {
			t.Error("the fork has changed its parent")
		}
		return false
	})
}

func TestTheCensus(t *testing.T) {
	f := simplified(t, twoLoops)
	if !f.MayHave(ir.Load, ir.IToF) || f.MayHave(ir.Load, ir.If) || f.MayHaveVectors() || f.MayHaveAccess(f.IsIrregular) {
		t.Errorf("wrong census of\n%v", f)
	}
	f = simplified(t, "func f(x i16x16) boolx16 {\n y = lts x, 3\n return y\n}")
	if !f.MayHaveMasks() || !f.MayHaveVector(ir.LtS) || !f.MayHaveVectorsOver(16) || f.MayHaveVectorsOver(32) {
		t.Errorf("wrong census of\n%v", f)
	}
}

func TestTablesAreZeroAndApart(t *testing.T) {
	f := simplified(t, twoLoops)
	defer f.Recycle()()
	kept := ir.Table[int32](f)
	for _, n := range []int{1, 7, 100_000, 9} {
		release := f.MarkTables()
		table := ir.Zeros[uint8](f, n)
		if len(table) != n || slices.Max(table) != 0 {
			t.Fatalf("a table of %d has %d entries, up to %d", n, len(table), slices.Max(table))
		}
		copy(table, slices.Repeat([]uint8{255}, n))
		release()
	}
	if slices.Min(kept) != 0 || slices.Max(kept) != 0 {
		t.Error("a later table has written to an earlier one")
	}
}

func TestEachPlaceHasOneNumber(t *testing.T) {
	pool, numbers := ir.NewBuilder("f").Pool, map[diag.Pos]ir.Pos{{}: 0}
	at := func(file string, line, col int) diag.Pos { return diag.Pos{File: file, Line: line, Col: col} }
	places := []diag.Pos{at("a", 1, 1), at("a", 5, 2), at("a", 5, 1), at("b", 2, 1), at("a", 9, 1), {}, at("b", 3, 1), at("", 4, 0)}
	for _, place := range slices.Concat(places, places) {
		pos := pool.PosOf(place)
		if old, seen := numbers[place]; seen && pos != old || pool.Place(pos) != place {
			t.Errorf("%v has the number %d, which stands for %v; before, it had %d", place, pos, pool.Place(pos), old)
		}
		numbers[place] = pos
	}
}

// Sharing and copying look no further.
func TestNoPureOpHasAFourthOperand(t *testing.T) {
	for _, op := range ir.Ops() {
		if op.Arity() > 3 && !op.IsMemory() {
			t.Errorf("%v has %d operands", op, op.Arity())
		}
	}
}
