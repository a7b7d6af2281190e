package ir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weftsimd/weft/internal/ir"
)

func parse(t *testing.T, text string) *ir.Func {
	t.Helper()
	f, err := ir.Parse("test", text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

const everyForm = `func forms(xs ptr, out ptr, n i64 length) i32, f64x2 {
	v0 = data "a\x00;"
	v1 = local 64
	v2 = span xs, 0, n
	total = for.lanes L0 i = 0, 7 (sum = i32(0)) {
		v3 = ltu i, n
		check v3, i, n, 2
		v4 = load.fixed f32 v2[i*4 - 8] safe v3
		steps = loop L1(x = v4, k = i32(0)) {
			v5 = flt x, -inf
			if.unlikely L2 v5 {
				break L1(k)
			}
			v6 = fmul.fast x, 1e-07
			v7 = add k, 1
			continue L1(v6, v7)
		}
		store out[16], steps if v3
		continue L0(steps)
	}
	v8 = load f64x2 xs[i32x2(1 -1)*8] if boolx2(true false)
	v9 = shuffle f64x2 v8, nan, [3 _]
	r = if L3 true {
		break L3(v9)
	} else {
		break L3(f64x2(0.5))
	}
	return total, r
}
`

func TestPrintWhatWasParsed(t *testing.T) {
	if diff := cmp.Diff(everyForm, parse(t, everyForm).String()); diff != "" {
		t.Error(diff)
	}
}

func nested(format string, depth int) string {
	var text strings.Builder
	for k := range depth {
		fmt.Fprintf(&text, format, k)
	}
	return text.String() + strings.Repeat("}\n", depth)
}

func TestBadText(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{"y = frob x", `line 2: "frob" is not an op`},
		{"y = add x, z", "line 2: z is not defined"},
		{"y = add x, 300", `"300" is not a value of type i8`},
		{"x = add x, 1", "x is defined twice"},
		{"add x, x", "0 names for 1 results"},
		{"y = fadd x, x", "fadd cannot give i8 from [i8 i8]"},
		{"y = zext i8 x", "zext cannot give i8 from [i8]"},
		{"y = extract i8x2(1), 2", "no such lane"},
		{"return x", "got [i8], want []"},
		{"return\nreturn", "line 3: control cannot get here"},
		{"block A {\ny = add x, x\n}\nz = add y, y", "an operand is not visible here"},
		{"block A {\n}\nbreak A()", "the region does not enclose the jump"},
		{"block A {\ncontinue A()\n}", "only a loop can be continued"},
		{"y = if A true {\nbreak A(x)\n}", "different numbers of results"},
		{"require true", "no attempt encloses it"},
		{"q = ptradd p, 1\nloop A(r = q) {\ncontinue A(r)\n}", "a derived pointer may only be used as a buffer"},
		{"store p[0], p", "store cannot give"},
		{"block A {", "expected }"},
		{"y = local 1048576\nz = local 1", "line 3: local arrays take more than 1024 KiB"},
		{nested("loop L%d() {\n", 33), "line 34: loops nest more than 32 deep"},
		{nested("block L%d {\n", 100_000), "regions nest more than 1000 deep"},
		{strings.Repeat(" ", 64<<20), "longer than 64 MiB"},
	} {
		_, err := ir.Parse("test", "func f(x i8, p ptr) {\n"+c.body+"\n}")
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want %q", c.body, err, c.want)
		}
	}
}

func TestVerifierPrintsWhatTheValueDependsOn(t *testing.T) {
	_, err := ir.Parse("test", `func f(x i32, y f32) {
		a = add x, 1
		unrelated = fneg y
		b = mul a, a
		bad = fadd b, y
	}`)
	const want = `test: invalid IR in f: fadd cannot give i32 from [i32 f32]
func f(x i32, y f32)
	v0 = add x, 1
	v2 = mul v0, v0
>	v3 = fadd v2, y`
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyForm)
	f.Fuzz(func(t *testing.T, text string) {
		if f, err := ir.Parse("fuzz", text); err == nil {
			if diff := cmp.Diff(f.String(), parse(t, f.String()).String()); diff != "" {
				t.Error(diff)
			}
		}
	})
}
