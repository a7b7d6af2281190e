// Package weft builds vector code at run time, in safe Go and without cgo.
//
// It is for programs that learn what to compute only when they run: query engines, image pipelines,
// renderers. (Loops that are known at build time are better left to the weft command.) [Compile] calls
// a Go function once, records the operations that it performs on a [Builder], and turns them into
// machine code for this CPU:
//
//	type args struct {
//		A    float32
//		X, Y []float32
//	}
//	saxpy, err := weft.Compile(func(b *weft.Builder, p *args) {
//		a := weft.Field(b, &p.A).Get()
//		x, y := weft.SliceField(b, &p.X), weft.SliceField(b, &p.Y)
//		b.Lanes(x.Len(), func(i weft.Val[int]) {
//			y.Set(i, a.Mul(x.At(i)).Add(y.At(i)))
//		})
//	})
//	...
//	saxpy.Call(&args{A: 2, X: x, Y: y})
//
// # Now and later
//
// Go's own if, for and calls run now, while recording, and so specialise, unroll and inline.
// [Builder.If], [Builder.For], [Switch] and [Define] run later, in the compiled function. A [Vec] or
// [Mask] stands for a value that will be computed then. It can be used until the end of the body that
// made it, and a [Var] carries values out of bodies and around loops.
//
// # Two ways to use lanes
//
// [Builder.Lanes] takes a loop body that is written for one element, and vectorises it. Or name the
// vectors yourself: a Vec[T, N] has from 1 to 32 lanes of any number type, on every CPU.
//
// # Memory
//
// Arguments and results are the fields of one struct, which [Field], [SliceField] and their like name.
// [NewArray] and [Table] make memory of the function's own.
//
// # Safety
//
// Operations mean what they mean in Go, bit for bit, except for the payload of a NaN, the functions
// that say "4 ULP", and what [Fast] allows. Every access is checked, and where Go would panic, the call
// panics in the same way. Mistakes that the types cannot catch are errors from Compile that name your
// line. Running code lets the garbage collector and the scheduler in, and [Func.CallContext] can stop
// it. The race detector does not see the accesses of machine code, but does see those of [Interpreter].
package weft
