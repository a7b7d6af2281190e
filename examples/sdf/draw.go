package main

import (
	"bytes"
	"image"
	"sync"
	"sync/atomic"

	"github.com/weftsimd/weft"
)

// The function is evaluated for this many pixels at once.
const lanes = 8

type (
	floats = weft.Vec[float32, weft.X8]
	shades = weft.Vec[uint8, weft.X8]
)

var unary = map[string]func(floats) floats{
	"neg": floats.Neg, "abs": floats.Abs, "square": func(x floats) floats { return x.Mul(x) },
	"sqrt": weft.Sqrt[float32, weft.X8],
	"sin":  weft.Sin[float32, weft.X8], "cos": weft.Cos[float32, weft.X8],
	"exp": weft.Exp[float32, weft.X8], "ln": weft.Log[float32, weft.X8],
}

var binary = map[string]func(x, y floats) floats{
	"add": floats.Add, "sub": floats.Sub, "mul": floats.Mul, "div": floats.Div,
	// Each of these is one instruction. Min and Max would also see to NaN and -0, as Go's do.
	"min": func(x, y floats) floats { return weft.Select(x.Lt(y), x, y) },
	"max": func(x, y floats) floats { return weft.Select(x.Gt(y), x, y) },
}

// distance records the shape's function at (x, y, 0).
func (s shape) distance(x, y floats) floats {
	values := make([]floats, len(s))
	for i, st := range s {
		switch {
		case len(st.args) == 1:
			values[i] = unary[st.op](values[st.args[0]])
		case len(st.args) == 2:
			values[i] = binary[st.op](values[st.args[0]], values[st.args[1]])
		case st.op == "var-x":
			values[i] = x
		case st.op == "var-y":
			values[i] = y
		default: // const, or var-z
			values[i] = x.Const(st.constant)
		}
	}
	return values[len(s)-1]
}

// A row is the arguments of the compiled function. Its slices hold whole vectors.
type row struct {
	X      []float32
	Y      float32
	Pixels []uint8
}

const white = 255

func compile(s shape, backend weft.Backend) (*weft.Func[row], error) {
	return weft.Compile(func(b *weft.Builder, p *row) {
		xs := weft.View[floats](weft.SliceField(b, &p.X))
		y := weft.Splat[weft.X8](weft.Field(b, &p.Y).Get())
		pixels := weft.View[shades](weft.SliceField(b, &p.Pixels))
		b.For(b.Int(0), xs.Len(), func(i weft.Val[int]) {
			inside := s.distance(xs.At(i), y).Lt(y.Const(0))
			pixels.Set(i, weft.Select(inside, weft.Consts[weft.X8, uint8](b, white), weft.Consts[weft.X8, uint8](b, 0)))
		})
	}, backend)
}

// centre returns the coordinate of the middle of pixel i.
func centre(i, size int) float32 { return float32(float64(2*i+1)/float64(size) - 1) }

// draw returns the picture, white inside the shape, and the number of white pixels.
func draw(f *weft.Func[row], size, threads int) (*image.Gray, int) {
	stride := (size + lanes - 1) / lanes * lanes
	picture := &image.Gray{Pix: make([]uint8, stride*size), Stride: stride, Rect: image.Rect(0, 0, size, size)}
	xs := make([]float32, stride)
	for i := range xs {
		xs[i] = centre(i, size)
	}
	var taken, inside atomic.Int64
	var workers sync.WaitGroup
	for range min(threads, size) {
		workers.Go(func() {
			for y := int(taken.Add(1)) - 1; y < size; y = int(taken.Add(1)) - 1 {
				pixels := picture.Pix[y*stride:][:stride]
				f.Call(&row{X: xs, Y: -centre(y, size), Pixels: pixels})
				inside.Add(int64(bytes.Count(pixels[:size], []byte{white})))
			}
		})
	}
	workers.Wait()
	return picture, int(inside.Load())
}
