package main

import (
	_ "embed"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/wefttest"
)

//go:embed rings.vm
var ringsText string

// everyOp uses the operations that rings.vm does not.
const everyOp = `
x var-x
y var-y
z var-z
two const 2
lifted add y two
log ln lifted
grown exp x
wave cos grown
ratio div log grown
low neg wave
both max ratio low
half const 0.5
level add half z
d sub both level`

func TestPicturesMatchGo(t *testing.T) {
	shapes := map[string]func(x, y float64) float64{
		ringsText: func(x, y float64) float64 {
			return min(math.Abs(math.Hypot(math.Abs(x)-0.25, y-0.25)-0.4)-0.06, y+0.6-0.06*math.Sin(12*x))
		},
		everyOp: func(x, y float64) float64 { return max(math.Log(y+2)/math.Exp(x), -math.Cos(math.Exp(x))) - 0.5 },
	}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		for text, distance := range shapes {
			s, err := parse("shape", text)
			if err != nil {
				t.Fatal(err)
			}
			f, err := compile(s, backend)
			if err != nil {
				t.Fatal(err)
			}
			const size = 37
			picture, inside := draw(f, size, 3)
			for i := range size * size {
				col, row := i%size, i/size
				d, isWhite := distance((float64(col)+0.5)*2/size-1, 1-(float64(row)+0.5)*2/size), picture.GrayAt(col, row).Y == white
				if isWhite != (d < 0) && math.Abs(d) > 1e-5 {
					t.Fatalf("pixel (%d, %d) is at distance %g, but white is %v", col, row, d, isWhite)
				}
				if isWhite {
					inside--
				}
			}
			if inside != 0 {
				t.Errorf("the count is off by %d", inside)
			}
		}
	})
}

func TestCommand(t *testing.T) {
	var out strings.Builder
	name := filepath.Join(t.TempDir(), "rings.png")
	if err := run([]string{"-size", "20", "-threads", "2", "-o", name, "rings.vm"}, &out); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`\ninside=\d+ compile_ms=[\d.]+ frame_ms=[\d.]+\n$`).MatchString(out.String()) {
		t.Errorf("got\n%s", &out)
	}
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if c, err := png.DecodeConfig(file); err != nil || c.Width != 20 || c.Height != 20 {
		t.Errorf("the picture is %d by %d, %v", c.Width, c.Height, err)
	}
}

func TestBadShapes(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":          "f has no operations",
		"a":                  "f:1: want NAME OP ARG..., and there is only a name",
		"a tan b":            `f:1: there is no operation "tan"`,
		"a var-x\nb add a":   "f:2: add takes 2 arguments, not 1",
		"a var-x\nb add a b": "f:2: no earlier line defines b",
		"a const one":        `f:1: "one" is not a float32`,
	} {
		if _, err := parse("f", text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func BenchmarkRings(b *testing.B) {
	s, err := parse("rings.vm", ringsText)
	if err != nil {
		b.Fatal(err)
	}
	wefttest.Benchmark(b, func(backend weft.Backend) (*weft.Func[row], error) { return compile(s, backend) },
		func(b *testing.B, f *weft.Func[row]) {
			for b.Loop() {
				draw(f, 1024, 1)
			}
		})
}
