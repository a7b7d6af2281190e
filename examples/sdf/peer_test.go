package main

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/llvm"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
)

var model = flag.String("model", "rings.vm", "the `file` that BenchmarkPeer draws")

// instructions holds each operation as one would write it in LLVM IR. V is the vector type, R the
// result, and X and Y the arguments.
var instructions = map[string]string{
	"add": "R = fadd V X, Y", "sub": "R = fsub V X, Y", "mul": "R = fmul V X, Y", "div": "R = fdiv V X, Y",
	"neg": "R = fneg V X", "square": "R = fmul V X, X",
	"abs":  "R = call V @llvm.fabs.v8f32(V X)",
	"sqrt": "R = call V @llvm.sqrt.v8f32(V X)",
	"min":  "R.test = fcmp olt V X, Y\nR = select <8 x i1> R.test, V X, V Y",
	"max":  "R.test = fcmp ogt V X, Y\nR = select <8 x i1> R.test, V X, V Y",
}

// rowFunction takes a row that is not empty. It neither checks bounds nor yields.
const rowFunction = `
declare V @llvm.fabs.v8f32(V)
declare V @llvm.sqrt.v8f32(V)

define i64 @row(ptr %%row) nounwind noredzone {
entry:
  %%xs = load ptr, ptr %%row
  %%n.at = getelementptr i64, ptr %%row, i64 1
  %%n = load i64, ptr %%n.at
  %%y.at = getelementptr i8, ptr %%row, i64 %d
  %%y.first = load <1 x float>, ptr %%y.at
  %%y = shufflevector <1 x float> %%y.first, <1 x float> poison, <8 x i32> zeroinitializer
  %%pixels.at = getelementptr i8, ptr %%row, i64 %d
  %%pixels = load ptr, ptr %%pixels.at
  br label %%loop
loop:
  %%i = phi i64 [ 0, %%entry ], [ %%next, %%loop ]
  %%x.at = getelementptr float, ptr %%xs, i64 %%i
  %%x = load V, ptr %%x.at, align 4
%s
  %%inside = fcmp olt V %s, zeroinitializer
  %%shades = sext <8 x i1> %%inside to <8 x i8>
  %%shades.at = getelementptr i8, ptr %%pixels, i64 %%i
  store <8 x i8> %%shades, ptr %%shades.at, align 1
  %%next = add i64 %%i, 8
  %%more = icmp ult i64 %%next, %%n
  br i1 %%more, label %%loop, label %%done
done:
  ret i64 0
}
`

// direct returns the shape as a module of LLVM IR that weft has no part in.
func (s shape) direct() string {
	var body strings.Builder
	names := make([]string, len(s))
	for i, st := range s {
		switch st.op {
		case "var-x":
			names[i] = "%x"
		case "var-y":
			names[i] = "%y"
		case "const", "var-z":
			lane := fmt.Sprintf("float 0x%016x", math.Float64bits(float64(st.constant)))
			names[i] = "<" + strings.Repeat(lane+", ", lanes-1) + lane + ">"
		default:
			names[i] = fmt.Sprintf("%%v%d", i)
			text := strings.ReplaceAll(instructions[st.op], "R", names[i])
			text = strings.ReplaceAll(text, "X", names[st.args[0]])
			body.WriteString(strings.ReplaceAll(text, "Y", names[st.args[len(st.args)-1]]) + "\n")
		}
	}
	text := fmt.Sprintf(rowFunction, unsafe.Offsetof(row{}.Y), unsafe.Offsetof(row{}.Pixels), &body, names[len(s)-1])
	return strings.ReplaceAll(text, "V", "<8 x float>")
}

// A peer compiles a shape, and returns what draws one row.
type peer func(testing.TB, shape) func(*row)

func through(backend weft.Backend) peer {
	return func(t testing.TB, s shape) func(*row) {
		f, err := compile(s, backend)
		if err != nil {
			t.Fatal(err)
		}
		return func(r *row) { f.Call(r) }
	}
}

func directly(tools *llvm.Tools) peer {
	return func(t testing.TB, s shape) func(*row) {
		p, err := tools.CompileModule(t.Context(), s.direct(), "row")
		if err != nil {
			t.Fatal(err)
		}
		f, err := jit.Load(p.Code(), p.Frame())
		if err != nil {
			t.Fatal(err)
		}
		return func(r *row) { f.Call(unsafe.Pointer(r)) }
	}
}

// loadModel reads the model. LLVM leaves sin, cos, exp and ln to the C library, which the direct
// version cannot call, so for every peer they become neg.
func loadModel(t testing.TB) shape {
	text, err := os.ReadFile(*model)
	if err != nil {
		t.Fatal(err)
	}
	s, err := parse(*model, string(text))
	if err != nil {
		t.Fatal(err)
	}
	for i, st := range s {
		if len(st.args) > 0 && instructions[st.op] == "" {
			s[i].op = "neg"
		}
	}
	return s
}

// frame returns the number of pixels inside, for a size that is a multiple of lanes.
func frame(drawRow func(*row), size int) (inside int) {
	r := &row{X: make([]float32, size), Pixels: make([]uint8, size)}
	for i := range size {
		r.X[i] = centre(i, size)
	}
	for y := range size {
		r.Y = -centre(y, size)
		drawRow(r)
		inside += bytes.Count(r.Pixels, []byte{white})
	}
	return inside
}

func TestTheDirectVersionIsTheSameProgram(t *testing.T) {
	direct, s := directly(llvmtest.Need(t)), loadModel(t)
	if got, want := frame(direct(t, s), 64), frame(through(weft.Native)(t, s), 64); got != want || want == 0 {
		t.Errorf("%d pixels are inside, want %d", got, want)
	}
}

// BenchmarkPeer shows whether the LLVM back end is a fair peer for the native one, by setting both
// beside the same program written directly in LLVM IR. A run is one frame of 1024 by 1024.
func BenchmarkPeer(b *testing.B) {
	direct, s := directly(llvmtest.Need(b)), loadModel(b)
	want := frame(through(weft.Native)(b, s), 1024)
	side := func(name string, compile peer) llvmtest.Side {
		return llvmtest.Side{Name: name, Compile: func() func() {
			drawRow := compile(b, s)
			return func() {
				if got := frame(drawRow, 1024); got != want {
					b.Fatalf("%s has %d pixels inside, and native %d", name, got, want)
				}
			}
		}}
	}
	llvmtest.Race(b, side("native", through(weft.Native)), side("llvm", through(weft.LLVM)), side("direct", direct))
	b.ReportMetric(float64(want), "inside")
}
