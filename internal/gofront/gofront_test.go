package gofront

import (
	"fmt"
	"go/token"
	"go/types"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/gofront/testdata/headers"
	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
)

// load returns the unit of each kernel in a package of testdata, by the name of its plain function.
func load(t *testing.T, name string) map[string]*Unit {
	t.Helper()
	pkgs, err := Load(".", "./testdata/"+name)
	if err == nil {
		err = pkgs[0].Refusals.Err()
	}
	if err != nil {
		t.Fatal(err)
	}
	units := map[string]*Unit{}
	for _, k := range pkgs[0].Kernels {
		units[k.Decl.Name.Name] = k.Units[0]
	}
	return units
}

// TestCounting runs each form of header on values near every limit, where counters wrap.
func TestCounting(t *testing.T) {
	plain := map[string]reflect.Value{
		"Below":           reflect.ValueOf(headers.Below),
		"UpTo":            reflect.ValueOf(headers.UpTo),
		"UpToByOne":       reflect.ValueOf(headers.UpToByOne),
		"Above":           reflect.ValueOf(headers.Above),
		"DownTo":          reflect.ValueOf(headers.DownTo),
		"DownByThree":     reflect.ValueOf(headers.DownByThree),
		"Leading":         reflect.ValueOf(headers.Leading),
		"LeadingUnsigned": reflect.ValueOf(headers.LeadingUnsigned),
		"Trailing":        reflect.ValueOf(headers.Trailing),
		"Until":           reflect.ValueOf(headers.Until),
		"Wide":            reflect.ValueOf(headers.Wide),
		"WideByOne":       reflect.ValueOf(headers.WideByOne),
		"WideUnsigned":    reflect.ValueOf(headers.WideUnsigned),
		"WideDown":        reflect.ValueOf(headers.WideDown),
		"WideRange":       reflect.ValueOf(headers.WideRange),
	}
	for name, u := range load(t, "headers") {
		fn, random := plain[name], rand.New(rand.NewPCG(1, 2))
		typ := fn.Type().In(0)
		e := ir.Int(typ.Bits())
		for range 400 {
			values := map[string]ir.Bits{}
			var args []reflect.Value
			for _, param := range []string{"a", "b", "c"} {
				near := []ir.Bits{0, 0, e.SignBit(), random.Uint64()}[random.IntN(4)]
				values[param] = (near + random.Uint64N(13) - 6) & e.Ones()
				args = append(args, reflect.ValueOf(values[param]).Convert(typ))
			}
			var inputs [][]ir.Bits
			for _, in := range u.Inputs {
				inputs = append(inputs, []ir.Bits{values[in.Var.Name()]})
			}
			got, err := interp.Run(u.Func, nil, 100_000, inputs...)
			want := fn.Call(args)
			if err != nil || int64(got[0][0]) != want[0].Int() || int64(got[1][0]) != want[1].Int() {
				t.Fatalf("%s%v = %v, %v; want %d, %d\n%v", name, values, got, err, want[0].Int(), want[1].Int(), u.Func)
			}
		}
	}
}

// TestShapes checks what later passes rely on for speed, and that no answer would show.
func TestShapes(t *testing.T) {
	units := load(t, "shapes")
	for name, want := range map[string]string{ // what the IR has, or with "!" has not
		"stride":       "!loop; !_cap; !narrow; *8]",
		"window":       "pix_cap; !pix_len; !ltu",
		"rows":         "for L0; for.lanes L1",
		"rowsInGo":     "for.lanes L0; !for L",
		"parallelRows": "for.parallel L0; for.lanes L1",
		"unrolled":     "!for L; !local; !select",
		"byValue":      "!local",
		"scratch":      "!) f32",
		"guarded":      "!if L; check",
	} {
		text := units[name].Func.String()
		for part := range strings.SplitSeq(want, "; ") {
			if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
				t.Errorf("%s: has %q is %t, want %t\n%s", name, part, absent, !absent, text)
			}
		}
	}
}

func TestDivideDouble(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func() uint64 {
		halves := []uint64{0, 1, 1 << 31, 1<<31 + 1, math.MaxUint32, math.MaxUint32 - 1, uint64(random.Uint32())}
		return (halves[random.IntN(len(halves))]<<32 | halves[random.IntN(len(halves))]) >> (random.IntN(2) * random.IntN(64))
	}
	for range 20_000 {
		y := max(word(), 1)
		hi, lo := []uint64{word() % y, y - 1}[random.IntN(2)], word()
		b := ir.NewBuilder("fold")
		q, r := divideDouble(b, b.I64(int64(hi)), b.I64(int64(lo)), b.I64(int64(y)))
		if wantQ, wantR := bits.Div64(hi, lo, y); !b.Is(q, int64(wantQ)) || !b.Is(r, int64(wantR)) {
			t.Fatalf("%#x:%#x / %#x = %#x, %#x; want %#x, %#x", hi, lo, y, b.At(q).Imm, b.At(r).Imm, wantQ, wantR)
		}
	}
}

func TestSizesAreGos(t *testing.T) {
	for _, text := range []string{
		"struct{}", "[0]int64", "struct{ a int8; b struct{} }", "struct{ a int8; b [0]int32; c complex64 }", "[1 << 40][1 << 40]int",
		"[3]struct{ a int16; b [3]struct{ c int32; d bool }; e byte }", "struct{ a bool; b struct{ c []int; d [0]byte }; e string }",
	} {
		tv, err := types.Eval(token.NewFileSet(), nil, token.NoPos, text)
		if err != nil {
			t.Fatal(err)
		}
		describe := func(s types.Sizes) string {
			var offsets []int64
			if u, ok := tv.Type.(*types.Struct); ok {
				offsets = s.Offsetsof(slices.Collect(u.Fields()))
			}
			return fmt.Sprint(s.Sizeof(tv.Type), s.Alignof(tv.Type), offsets)
		}
		if got, want := describe(sizes), describe(sizes.gc); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
