package compile_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weftsimd/weft/internal/engine"
	"github.com/weftsimd/weft/internal/ir"
)

// measure times the whole way from a front end's IR to code that can be called.
func measure(b *testing.B, f *ir.Func) {
	native := engine.Native()
	if native == nil {
		b.Skip("this machine has no native back end")
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := engine.Load(f, native); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkSaxpy(b *testing.B) { measure(b, inLanes(saxpy)) }

// BenchmarkGrowth shows how compile time follows the size of one marked loop.
func BenchmarkGrowth(b *testing.B) {
	for _, program := range []struct {
		name  string
		sizes []int
		body  func(k *kernel, size int)
	}{
		{"arithmetic", []int{800, 8000}, arithmetic},
		{"branches", []int{100, 1000}, branches},
		{"loops", []int{20, 200}, loops},
		{"variables", []int{50, 500}, variables},
		{"accesses", []int{50, 500}, accesses},
		{"stores", []int{30, 300}, stores},
		{"private", []int{50, 500}, private},
		{"nesting", []int{20, 200}, nesting},
		{"exits", []int{30, 300}, exits},
		{"sums", []int{10, 100}, sums},
	} {
		for _, size := range program.sizes {
			b.Run(fmt.Sprintf("%s/%d", program.name, size), func(b *testing.B) {
				measure(b, inLanes(func(k *kernel) { program.body(k, size) }))
			})
		}
	}
}

// A kernel is the body of a marked loop over the float32 slices x and y.
type kernel struct {
	*ir.Builder
	x, y slice
	a, i ir.Value
}

type slice struct{ buffer, length ir.Value }

var f32 = ir.F32.Scalar()

func inLanes(body func(k *kernel)) *ir.Func {
	k := &kernel{Builder: ir.NewBuilder("kernel")}
	param := func(name string) slice {
		root, length := k.Param(name, ir.Ptr.Scalar(), 0), k.Param(name+"_len", ir.I64.Scalar(), ir.Length)
		return slice{k.Span(name, root, k.I64(0), k.DoConst(ir.Shl, length, 2)), length}
	}
	k.x, k.y, k.a = param("x"), param("y"), k.Param("a", f32, 0)
	_, k.i, _ = k.For(ir.For, ir.InLanes, k.I64(0), k.x.length)
	body(k)
	k.End()
	return k.Finish()
}

func (k *kernel) element(s slice, index ir.Value) (at ir.Address, inside ir.Value) {
	inside = k.Do(ir.LtU, index, s.length)
	k.Check(inside, 1, index, s.length)
	return ir.Address{Buffer: s.buffer, Index: index, Scale: 4}, inside
}

func (k *kernel) load(s slice, index ir.Value) ir.Value {
	at, inside := k.element(s, index)
	return k.SafeLoad(ir.F32, at, inside, 0)
}

func (k *kernel) store(s slice, index, x ir.Value) {
	at, _ := k.element(s, index)
	k.Store(at, x, ir.None)
}

func (k *kernel) number(n int) ir.Value { return k.ConstFloat(f32, float64(n)+0.25) }

func saxpy(k *kernel) {
	k.store(k.y, k.i, k.Do(ir.FAdd, k.load(k.y, k.i), k.Do(ir.FMul, k.a, k.load(k.x, k.i))))
}

// arithmetic is straight-line code like that of a distance field.
func arithmetic(k *kernel, size int) {
	random := rand.New(rand.NewPCG(1, 2))
	ops := []ir.Op{ir.FAdd, ir.FSub, ir.FMul, ir.FMin, ir.FMax}
	values := []ir.Value{k.load(k.x, k.i)}
	for n := range size {
		other := k.number(n)
		if random.IntN(6) > 0 {
			other = values[max(0, n-random.IntN(24))]
		}
		values = append(values, k.Do(ops[random.IntN(len(ops))], values[n], other))
	}
	k.store(k.y, k.i, values[size])
}

// update changes v in the lanes where it is below n, in a way that is not worth doing in all of them.
func (k *kernel) update(v ir.Var, n int) {
	k.If(k.Do(ir.FLt, k.Get(v), k.number(n)), 0)
	k.Set(v, k.Do(ir.FDiv, k.a, k.Do(ir.FSqrt, k.Get(v))))
	k.End()
}

func branches(k *kernel, size int) {
	v := k.NewVar("v", k.load(k.x, k.i))
	for n := range size {
		k.update(v, n)
	}
	k.store(k.y, k.i, k.Get(v))
}

func loops(k *kernel, size int) {
	v := k.NewVar("v", k.load(k.x, k.i))
	for n := range size {
		loop, _ := k.Loop()
		k.BreakIf(k.Do(ir.FLt, k.Get(v), k.number(n)), 0, loop)
		k.Set(v, k.Do(ir.FMul, k.Get(v), k.a))
		k.End()
	}
	k.store(k.y, k.i, k.Get(v))
}

func variables(k *kernel, size int) {
	vars, x := make([]ir.Var, size), k.load(k.x, k.i)
	for n := range vars {
		vars[n] = k.NewVar("v", k.Do(ir.FAdd, x, k.number(n)))
	}
	for n, v := range vars {
		k.update(v, n)
		x = k.Do(ir.FAdd, x, k.Get(v))
	}
	k.store(k.y, k.i, x)
}

func accesses(k *kernel, size int) {
	sum := k.a
	for n := range size {
		sum = k.Do(ir.FAdd, sum, k.load(k.x, k.DoConst(ir.Add, k.i, int64(n))))
	}
	k.store(k.y, k.i, sum)
}

func stores(k *kernel, size int) {
	x := k.load(k.x, k.i)
	for n := range size {
		k.store(k.y, k.DoConst(ir.Add, k.DoConst(ir.Mul, k.i, int64(size)), int64(n)), k.Do(ir.FAdd, x, k.number(n)))
	}
}

func private(k *kernel, size int) {
	x, array := k.load(k.x, k.i), k.Local(8*4)
	slot := func(n int) ir.Address { return ir.Address{Buffer: array, Offset: int64(n % 8 * 4)} }
	for n := range 8 {
		k.Store(slot(n), x, ir.None)
	}
	for n := range size {
		k.If(k.Do(ir.FLt, k.a, k.number(n)), 0)
		k.Store(slot(n), k.Do(ir.FMul, k.Load(f32, slot(n+1), ir.None), x), ir.None)
		k.End()
	}
	k.store(k.y, k.i, k.Load(f32, slot(0), ir.None))
}

func nesting(k *kernel, size int) {
	v := k.NewVar("v", k.load(k.x, k.i))
	for n := range size {
		k.If(k.Do(ir.FLt, k.Get(v), k.number(n)), 0)
		k.Set(v, k.Do(ir.FDiv, k.a, k.Do(ir.FSqrt, k.Get(v))))
	}
	for range size {
		k.End()
	}
	k.store(k.y, k.i, k.Get(v))
}

func exits(k *kernel, size int) {
	v, done := k.NewVar("v", k.load(k.x, k.i)), k.Block()
	for n := range size {
		k.BreakIf(k.Do(ir.FLt, k.Get(v), k.number(n)), 0, done)
		k.Set(v, k.Do(ir.FMul, k.Get(v), k.a))
	}
	k.End()
	k.store(k.y, k.i, k.Get(v))
}

// sums adds into fixed places, which are kept in registers and so carried.
func sums(k *kernel, size int) {
	x := k.Bitcast(ir.I32, k.load(k.x, k.i))
	for n := range size {
		at := k.I64(int64(n))
		place, inside := k.element(k.y, at)
		k.store(k.y, at, k.Do(ir.Add, k.SafeLoad(ir.I32, place, inside, 0), k.DoConst(ir.Xor, x, int64(n))))
	}
}
