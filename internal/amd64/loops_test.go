package amd64

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/regalloc"
)

var update = flag.Bool("update", false, "rewrite the expected assembly in testdata")

func readLoops(t testing.TB) *txtar.Archive {
	ar, err := txtar.ParseFile("testdata/loops.txt")
	if err != nil {
		t.Fatal(err)
	}
	return ar
}

// innerLoop returns the lines of text from the first aligned label to the last jump to it.
func innerLoop(text string) string {
	_, text, _ = strings.Cut(text, "PCALIGN $32\n\n")
	label, _, _ := strings.Cut(text, ":")
	return regexp.MustCompile(`(?s).* ` + label + `\n`).FindString(text)
}

func TestInnerLoops(t *testing.T) {
	ar := readLoops(t)
	for i := 0; i < len(ar.Files); i += 2 {
		p, err := CompileAVX2(parse(t, string(ar.Files[i].Data)), regalloc.Options{Check: true})
		if err != nil {
			t.Fatal(err)
		}
		got, want := innerLoop(listing(p)), &ar.Files[i+1]
		if *update {
			want.Data = []byte(got)
		}
		if diff := cmp.Diff(string(want.Data), got); diff != "" || p.Spills != 0 {
			t.Errorf("%s has %d spills, and differs (-want +got):\n%s", want.Name, p.Spills, diff)
		}
	}
	if *update {
		if err := os.WriteFile("testdata/loops.txt", txtar.Format(ar), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// A nest builds random loops and branches over many variables.
type nest struct {
	maker
	vars    []ir.Var
	regions []ir.Value
}

func (n *nest) statements(count, depth int) {
	for range count {
		// Variables alternate between two types.
		i := n.r.IntN(len(n.vars))
		v, other := n.vars[i], n.vars[(i+2*n.r.IntN(8))%len(n.vars)]
		x, y := n.Get(v), n.Get(other)
		isOdd := func() ir.Value { return n.DoConst(ir.Ne, n.DoConst(ir.And, n.Extract(x, 1), 1), 0) }
		switch k := n.r.IntN(16); {
		case k == 0 && depth > 0:
			loop, params := n.Loop(n.I64(0))
			n.BreakIf(n.DoConst(ir.Eq, params[0], 3), 0, loop)
			n.within(loop, depth)
			n.Continue(loop, n.DoConst(ir.Add, params[0], 1))
			n.End()
		case k == 1 && depth > 0:
			region := n.If(isOdd(), []ir.Flags{0, ir.Likely, ir.Unlikely}[n.r.IntN(3)])
			n.within(region, depth)
			n.Else()
			n.within(region, depth)
			n.End()
		case k == 2 && len(n.regions) > 0:
			n.BreakIf(isOdd(), 0, n.regions[n.r.IntN(len(n.regions))])
		case k == 3:
			n.Do(ir.Poll)
		case k == 4:
			n.Set(v, y)
			n.Set(other, x)
		case k == 5 && !n.Type(x).IsVector():
			n.Set(v, n.Do([]ir.Op{ir.DivU, ir.RemS, ir.MulHiU, ir.MulHiS}[n.r.IntN(4)], x, n.DoConst(ir.Or, n.DoConst(ir.And, y, 0xff), 1)))
		case k == 6:
			n.Store(ir.Address{Buffer: n.memory, Index: n.DoConst(ir.And, n.Get(n.vars[0]), 63), Scale: 8}, x, ir.None)
		case k < 10:
			n.Set(v, n.Do(ir.Add, y, n.ConstBits(n.Type(x), n.r.Uint64N(20)<<n.r.IntN(40))))
		default:
			n.Set(v, n.Do([]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Xor}[n.r.IntN(4)], x, y))
		}
	}
}

func (n *nest) within(region ir.Value, depth int) {
	n.regions = append(n.regions, region)
	n.statements(n.r.IntN(12), depth-1)
	n.regions = n.regions[:len(n.regions)-1]
}

func randomNest(r *rand.Rand, statements int) (m maker, results []ir.Value) {
	n := nest{maker: tierAVX2.newMaker(r)}
	for i := range 2 + 2*r.IntN(18) {
		n.vars = append(n.vars, n.NewVar("", n.operand([]ir.Type{ir.I64.Scalar(), ir.I32.Vector(8)}[i%2], true)))
	}
	n.statements(statements, 3)
	for _, v := range n.vars {
		results = append(results, n.Get(v))
	}
	return n.maker, results
}

func TestRandomLoops(t *testing.T) {
	needJIT(t)
	r := rand.New(rand.NewPCG(13, 14))
	for range 200 * *rounds {
		m, results := randomNest(r, 30)
		m.run(t, 2, results...)
	}
}

func TestIllegalIRIsAnError(t *testing.T) {
	for _, c := range []struct{ result, body, want string }{
		{"i8x16", "y = mul x, x", "cannot select mul"},
		{"boolx16", "y = lts x, x", "cannot select lts"},
		{"i32x16", "y = zext i32x16 x", "cannot select zext"},
		{"i8x16", "y = popcount x", "cannot select popcount"},
		{"ptr", "y = local 8", "returns a pointer"},
	} {
		_, err := CompileAVX2(parse(t, fmt.Sprintf("func f(x i8x16) %s {\n%s\nreturn y\n}", c.result, c.body)), regalloc.Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.body, err, c.want)
		}
	}
}

func benchmarkCompileAVX2(b *testing.B, f *ir.Func) {
	b.ReportAllocs()
	for b.Loop() {
		p, err := CompileAVX2(f, regalloc.Options{})
		if err != nil {
			b.Fatal(err)
		}
		p.Code()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*f.NumValues()), "ns/value")
}

func BenchmarkCompileAVX2(b *testing.B) {
	b.Run("saxpy", func(b *testing.B) { benchmarkCompileAVX2(b, parse(b, string(readLoops(b).Files[0].Data))) })
	for _, statements := range []int{200, 800, 3200} {
		m, results := randomNest(rand.New(rand.NewPCG(1, 1)), statements)
		m.Return(results...)
		f := ir.Clean(m.Finish())
		b.Run(fmt.Sprint(f.NumValues(), "values"), func(b *testing.B) { benchmarkCompileAVX2(b, f) })
	}
}
