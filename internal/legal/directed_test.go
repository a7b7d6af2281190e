package legal_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/legal"
	"github.com/weftsimd/weft/internal/target"
)

func parse(t *testing.T, body string) *ir.Func {
	t.Helper()
	f, err := ir.Parse("test", "func f(in ptr, out ptr, n i64) {\n"+body+"\n}")
	if err != nil {
		t.Fatal(err)
	}
	f.Lowered = true
	return ir.Clean(f)
}

// check legalises f, runs it on buffers that have no byte to spare, and returns it.
func check(t *testing.T, f *ir.Func, target *target.Target, in []byte, outBytes int, n uint64) *ir.Func {
	t.Helper()
	g, err := legalise(f, target)
	if err == nil {
		err = agree(f, g, in, outBytes, n)
	}
	if err != nil {
		t.Fatalf("%s: %v\n%v\n%v", target.Name, err, f, g)
	}
	return g
}

// census lists the ops of f that compute vectors or summarise them, with how often each occurs.
func census(f *ir.Func) string {
	counts := map[string]int{}
	for v := range f.All(f.Body...) {
		if op := f.Op(v); op.IsPure() && op != ir.Bitcast && (f.Type(v).IsVector() || f.Type(f.Arg(v, 0)).IsVector()) {
			counts[op.String()]++
		}
	}
	var list []string
	for _, op := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, fmt.Sprintf("%s:%d", op, counts[op]))
	}
	return strings.Join(list, " ")
}

func TestOpsChosen(t *testing.T) {
	for _, c := range []struct{ name, body, want string }{
		{"a complement swaps the blend", `
			x = load i32x8 in[0]
			y = load i32x8 in[32]
			m = les x, y
			z = load i32x8 in[64]
			r = select m, y, z
			store out[0], r`, "blend:1 maskgts:1"},
		{"complements fold into logic and the final test", `
			x = load i8x64 in[0]
			a = ne x, 34
			b = ne x, 92
			m = and a, b
			some = any m
			store out[0], n if some`, "allset:1 and:1 maskeq:4 or:2"},
		{"a float test is inverted in place", `
			x = load f32x8 in[0]
			m = flt x, 1
			not = xor m, true
			y = load f32x8 in[32] if not
			store out[0], y`, "maskf:1"},
		{"counting subtracts the mask", `
			x = load i16x16 in[0]
			y = load i16x16 in[32]
			m = eq x, y
			one = select m, i16x16(1), i16x16(0)
			r = add x, one
			store out[0], r`, "maskeq:1 sub:1"},
		{"a conditional step is masked", `
			x = load i8x32 in[0]
			m = lts x, 26
			up = add x, 32
			r = select m, up, x
			store out[0], r`, "add:1 and:1 maskgts:1"},
		{"a loop carries its mask at the width of its data", `
			bytes = load i8x8 in[0]
			first = lts bytes, 100
			start = load i64x8 in[8]
			loop L(on = first, x = start) {
				half = shru x, 1
				more = lts 9, half
				still = and on, more
				next = select still, half, x
				some = any still
				if M some {
					continue L(still, next)
				}
				store out[0], next
				return
			}`, "and:2 anyset:1 blend:2 maskgts:3 or:1 sext:2 shru:2 shuffle:2"},
		{"a clamp is the saturation of the packs", `
			x = load i32x16 in[0]
			low = maxs x, -128
			both = mins low, 127
			r = narrow i8x16 both
			store out[0], r`, "packsats:2 shuffle:4"},
		{"a load is cut to suit its extensions", `
			x = load i8x32 in[0]
			r = sext i32x32 x
			store out[0], r`, "sext:4"},
		{"two reversals cancel", `
			x = load i64x8 in[0]
			back = shuffle i64x8 x, x, [7 6 5 4 3 2 1 0]
			twice = add back, back
			r = shuffle i64x8 twice, twice, [7 6 5 4 3 2 1 0]
			store out[0], r`, "add:2"},
		{"a field is extended where it lies", `
			x = load i16x16 in[0]
			even = shuffle i16x8 x, x, [0 2 4 6 8 10 12 14]
			odd = shuffle i16x8 x, x, [1 3 5 7 9 11 13 15]
			a = zext i32x8 even
			b = sext i32x8 odd
			r = add a, b
			store out[0], r`, "add:1 and:1 shrs:1"},
		{"short records are read as one register", `
			a = load i16x8 in[0]
			b = load i16x8 in[16]
			odd = shuffle i16x8 a, b, [1 3 5 7 9 11 13 15]
			r = zext i32x8 odd
			store out[0], r`, "shru:1"},
		{"loads are not joined across a store", `
			a = load i16x8 out[0]
			store out[16], n
			b = load i16x8 out[16]
			r = shuffle i16x8 a, b, [0 8 1 9 2 10 3 11]
			store out[32], r`, "shuffle:1"},
		{"a short string is a table", `
			x = load i8x32 in[0]
			low = and x, 15
			i = zext i32x32 low
			digits = data "0123456789abcdef"
			r = load i8x32 digits[i*1]
			store out[0], r`, "and:1 lookup:1"},
		{"a small array is a table", `
			x = load i32x8 in[0]
			i = and x, 7
			table = span in, 224, 256
			r = load f32x8 table[i*4 + 224]
			store out[0], r`, "and:1 permute:1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := parse(t, c.body)
			check(t, f, target.AVX2.Plain(), randomBytes(1, 256), 256, 5)
			if g := check(t, f, target.AVX2, randomBytes(1, 256), 256, 5); census(g) != c.want {
				t.Errorf("got %s, want %s\n%v", census(g), c.want, g)
			}
		})
	}
}

// TestFields takes records apart, and puts them together again in reverse.
func TestFields(t *testing.T) {
	for _, e := range numbers {
		for _, lanes := range []int{2, 8, 32, 64} {
			for _, stride := range []int{2, 3, 4, 5, 8} {
				b := ir.NewBuilder("fields")
				b.Lowered = true
				in, out := b.Param("in", ir.Ptr.Scalar(), 0), b.Param("out", ir.Ptr.Scalar(), 0)
				b.Param("n", ir.I64.Scalar(), 0)
				typ := e.Vector(lanes)
				loads, fields := make([]ir.Value, stride), make([]ir.Value, stride)
				for i := range loads {
					loads[i] = b.Load(typ, ir.Address{Buffer: in, Offset: int64(i * typ.Size())}, ir.None)
				}
				for i := range fields {
					field := pickLanes(b, loads, func(k int) int { return k*stride + i })
					b.Store(ir.Address{Buffer: out, Offset: int64((stride + i) * typ.Size())}, field, ir.None)
					fields[stride-1-i] = b.Not(b.Bitcast(typ.AsInt().Elem, field))
				}
				storeInterleaved(b, ir.Address{Buffer: out}, fields)
				f := b.Finish()
				for _, target := range targets {
					check(t, f, target, randomBytes(2, stride*typ.Size()), 2*stride*typ.Size(), 0)
				}
			}
		}
	}
}

// TestLanesThatAreOff ends each buffer at the last lane that is on, for every number of such lanes.
func TestLanesThatAreOff(t *testing.T) {
	const lanes = 32
	var ramp string
	for k := range lanes {
		ramp += fmt.Sprint(k, " ")
	}
	for _, e := range ints {
		for _, access := range []string{
			"x = load T in[0] if first\nstore out[0], x if first",
			"x = load T in[ramp*SIZE] if first\nstore out[ramp*SIZE], x if first",
			"scrambled = mul ramp, 13\nk = and scrambled, 31\nsome = lts k, counts\nx = load T in[k*SIZE] if some\nstorepacked out[0], x if some",
		} {
			f := parse(t, strings.NewReplacer("T", e.Vector(lanes).String(), "SIZE", fmt.Sprint(e.Size())).Replace(`
				ramp = add i32x32(`+ramp+`), i32x32(0)
				count = narrow i32 n
				counts = splat i32x32 count
				first = lts ramp, counts
				`+access))
			for _, target := range targets {
				for n := range lanes + 1 {
					check(t, f, target, randomBytes(3, n*e.Size()), n*e.Size(), uint64(n))
				}
			}
		}
	}
}

func TestVectorParametersAndResults(t *testing.T) {
	f, err := ir.Parse("test", `func f(x i8x4, bits i32) i8x4 {
		y = bitcast i8x4 bits
		wide = sext i64x4 x
		negative = lts wide, 0
		r = select negative, y, x
		return r
	}`)
	if err != nil {
		t.Fatal(err)
	}
	f.Lowered = true
	for _, target := range targets {
		g, err := legalise(f, target)
		if err != nil {
			t.Fatal(err)
		}
		got, err := interp.Run(g, nil, 0, []ir.Bits{1, 0xff, 3, 0x80}, []ir.Bits{0x0d0c0b0a})
		if want := []ir.Bits{1, 0x0b, 3, 0x0d}; err != nil || !slices.Equal(got[0], want) {
			t.Errorf("%s: got %x, %v; want %x", target.Name, got, err, want)
		}
	}
}

func TestCheckRefuses(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{"x = load i32x16 in[0]\nstore out[0], x", "i32x16 is larger than a register"},
		{"x = load i32x8 in[0]\nm = eq x, 0\nstore out[0], x if m", "a vector of Bool"},
		{"s = span out, 0, n\nstore s[0], n", "span has not been lowered"},
		{"x = load i8x8 in[0]\ny = mul x, x\nstore out[0], y", "no such mul"},
		{"x = load i16x8 in[0]\ny = narrow i8x8 x\nstore out[0], y", "no such narrow"},
		{"x = load i8x8 in[0]\nstore out[0], x if x", "no such masked access"},
		{"x = load i32x8 in[0]\nstore out[x*4], x", "no scatter"},
		{"x = load i32x8 in[0]\ny = load i32x8 in[x*12]\nstore out[0], y", "no such gather"},
	} {
		if err := legal.Check(parse(t, c.body), target.AVX2); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.body, err, c.want)
		}
	}
}
