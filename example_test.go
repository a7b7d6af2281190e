package weft_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/weftsimd/weft"
)

func Example() {
	type args struct {
		A    float32
		X, Y []float32
	}
	saxpy, err := weft.Compile(func(b *weft.Builder, p *args) {
		a := weft.Field(b, &p.A).Get()
		x, y := weft.SliceField(b, &p.X), weft.SliceField(b, &p.Y)
		b.Lanes(x.Len(), func(i weft.Val[int]) {
			y.Set(i, a.Mul(x.At(i)).Add(y.At(i)))
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	y := []float32{10, 20, 30}
	saxpy.Call(&args{A: 2, X: []float32{1, 2, 3}, Y: y})
	fmt.Println(y)
	// Output: [12 24 36]
}

// Go's own loop runs while the function is recorded, so the polynomial is unrolled and its
// coefficients are constants.
func Example_specialise() {
	coefficients := []float64{2, 0, -1} // known only at run time

	f, err := weft.Compile(func(b *weft.Builder, p *[]float64) {
		xs := weft.SliceField(b, p)
		b.Lanes(xs.Len(), func(i weft.Val[int]) {
			x, sum := xs.At(i), weft.Const(b, coefficients[0])
			for _, c := range coefficients[1:] {
				sum = weft.FMA(sum, x, x.Const(c))
			}
			xs.Set(i, sum)
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	xs := []float64{0, 1, 2, 3}
	f.Call(&xs)
	fmt.Println(xs)
	// Output: [-1 1 7 17]
}

// Each lane leaves the inner loop in its own time, and the total is a reduction.
func ExampleBuilder_Lanes() {
	type args struct {
		Limit float32
		X     []float32
		Roots int
	}
	f, err := weft.Compile(func(b *weft.Builder, p *args) {
		limit, xs, roots := weft.Field(b, &p.Limit).Get(), weft.SliceField(b, &p.X), weft.Field(b, &p.Roots)
		b.Lanes(xs.Len(), func(i weft.Val[int]) {
			x, n := weft.NewVar(xs.At(i)), weft.NewVar(b.Int(0))
			b.While(func() weft.Bool { return x.Get().Gt(limit) }, func() {
				x.Set(weft.Sqrt(x.Get()))
				n.Set(n.Get().Add(b.Int(1)))
			})
			xs.Set(i, x.Get())
			roots.Set(roots.Get().Add(n.Get()))
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	a := args{Limit: 3, X: []float32{1, 9, 256, 6561}}
	f.Call(&a)
	fmt.Println(a.X, a.Roots)
	// Output: [1 3 2 3] 7
}

// A pixel is a vector of four bytes. This swaps red and blue, and doubles the colours up to 255.
func ExampleView() {
	type pixel = weft.Vec[uint8, weft.X4]
	f, err := weft.Compile(func(b *weft.Builder, p *[]byte) {
		pixels := weft.View[pixel](weft.SliceField(b, p))
		gain := weft.Consts[weft.X4, int16](b, 2, 2, 2, 1)
		b.For(b.Int(0), pixels.Len(), func(i weft.Val[int]) {
			wide := weft.Convert[int16](pixels.At(i).Swizzle(2, 1, 0, 3))
			pixels.Set(i, weft.ConvertSat[uint8](wide.Mul(gain)))
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	image := []byte{10, 20, 30, 255, 200, 100, 0, 128}
	f.Call(&image)
	fmt.Println(image)
	// Output: [60 40 20 255 0 200 255 128]
}

// The mask lets the last vector of a dot product run past the end of the slices.
func ExampleLoadMasked() {
	type args struct {
		X, Y []int16
		Dot  int32
	}
	f, err := weft.Compile(func(b *weft.Builder, p *args) {
		x, y := weft.SliceField(b, &p.X), weft.SliceField(b, &p.Y)
		lane := weft.Consts[weft.X8](b, 0, 1, 2, 3, 4, 5, 6, 7)
		i, sums := weft.NewVar(b.Int(0)), weft.NewVar(weft.Consts[weft.X4, int32](b, 0))
		b.While(func() weft.Bool { return i.Get().Lt(x.Len()) }, func() {
			inside := lane.Lt(weft.Splat[weft.X8](x.Len().Sub(i.Get())))
			products := weft.MulAddPairs(weft.LoadMasked(x, i.Get(), inside), weft.LoadMasked(y, i.Get(), inside))
			sums.Set(sums.Get().Add(products))
			i.Set(i.Get().Add(b.Int(8)))
		})
		weft.Field(b, &p.Dot).Set(sums.Get().Sum())
	})
	if err != nil {
		log.Fatal(err)
	}
	x := []int16{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	a := args{X: x, Y: x}
	f.Call(&a)
	fmt.Println(a.Dot)
	// Output: 385
}

func ExampleSwitch() {
	type args struct {
		Code  []byte
		Value int
	}
	f, err := weft.Compile(func(b *weft.Builder, p *args) {
		code, v := weft.SliceField(b, &p.Code), weft.NewVar(b.Int(0))
		b.For(b.Int(0), code.Len(), func(pc weft.Val[int]) {
			weft.Switch(code.At(pc), map[byte]func(){
				'+': func() { v.Set(v.Get().Add(b.Int(1))) },
				'-': func() { v.Set(v.Get().Neg()) },
				'*': func() { v.Set(v.Get().Mul(v.Get())) },
				'.': b.Break,
			}, nil)
		})
		weft.Field(b, &p.Value).Set(v.Get())
	})
	if err != nil {
		log.Fatal(err)
	}
	a := args{Code: []byte("+++ * - . +")}
	f.Call(&a)
	fmt.Println(a.Value)
	// Output: -9
}

func ExampleDefine() {
	f, err := weft.Compile(func(b *weft.Builder, p *int) {
		var fib func(n weft.Val[int]) weft.Val[int]
		fib = weft.Define(b, func(n weft.Val[int]) weft.Val[int] {
			b.If(n.Lt(b.Int(2)), func() { b.Return(n) })
			return fib(n.Sub(b.Int(1))).Add(fib(n.Sub(b.Int(2))))
		})
		n := weft.Field(b, p)
		n.Set(fib(n.Get()))
	}, weft.MaxDepth(50))
	if err != nil {
		log.Fatal(err)
	}
	n := 20
	err = f.Call(&n)
	fmt.Println(n, err)
	fmt.Println(f.Call(&n))
	// Output:
	// 6765 <nil>
	// weft: calls nest too deep
}

func ExampleFast() {
	type args struct {
		X   []float32
		Sum float32
	}
	sum := func(b *weft.Builder, p *args) {
		x, sum := weft.SliceField(b, &p.X), weft.Field(b, &p.Sum)
		b.Lanes(x.Len(), func(i weft.Val[int]) { sum.Set(sum.Get().Add(x.At(i))) })
	}
	_, err := weft.Compile(sum)
	fmt.Println("refused:", err != nil)

	f, err := weft.Compile(sum, weft.Fast())
	if err != nil {
		log.Fatal(err)
	}
	a := args{X: []float32{0.5, 1.5, 4}}
	f.Call(&a)
	fmt.Println(a.Sum)
	// Output:
	// refused: true
	// 6
}

func ExampleFunc_CallContext() {
	spin, err := weft.Compile(func(b *weft.Builder, _ *struct{}) { b.Loop(func() {}) })
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	fmt.Println(spin.CallContext(ctx, &struct{}{}))
	// Output: context deadline exceeded
}
