package expand_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/expand"
	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

var rounds = flag.Int("rounds", 1, "how many times to test each op, type and kind of operand")

// A form is an op with the elements of its operands and its result.
type form struct {
	op       ir.Op
	from, to ir.Elem
}

func (f form) String() string { return fmt.Sprintf("%v/%v/%v", f.op, f.from, f.to) }

func (f form) isConversion() bool { return ir.ZExt <= f.op && f.op <= ir.FConv }

// An operand is the text that defines it from the parameter of the same name in upper case.
type operand func(name string, t ir.Type) string

func varying(name string, t ir.Type) string {
	return fmt.Sprintf("%s = bitcast %v %s", name, t, strings.ToUpper(name))
}

func constant(lanes ...ir.Bits) operand {
	return func(name string, t ir.Type) string {
		texts := make([]string, len(lanes))
		for k, x := range lanes {
			texts[k] = t.Elem.Format(x & t.Elem.Ones())
		}
		return fmt.Sprintf("%s = bitcast %v %v(%s)", name, t, t, strings.Join(texts, " "))
	}
}

// shifted narrows the range of an integer.
func shifted(op ir.Op, count int) operand {
	return func(name string, _ ir.Type) string {
		return fmt.Sprintf("%s = %v %s, %d", name, op, strings.ToUpper(name), count)
	}
}

// offset is a sum, into which a comparison can fold its bias.
func offset(name string, _ ir.Type) string {
	return fmt.Sprintf("%s = add %s, -97", name, strings.ToUpper(name))
}

// converted is a float that is neither NaN nor -0.
func converted(name string, t ir.Type) string {
	return fmt.Sprintf("%s1 = bitcast %v %s\n%[1]s2 = narrow %[4]v %[1]s1\n%[1]s3 = sext %[5]v %[1]s2\n%[1]s = itof %[6]v %[1]s3",
		name, t.AsInt(), strings.ToUpper(name), t.Of(ir.I8), t.Of(ir.I32), t)
}

func splat(of operand) operand {
	return func(name string, t ir.Type) string {
		if !t.IsVector() {
			return of(name, t)
		}
		return fmt.Sprintf("%s = extract %s, 0\n%s\n%s = splat %v %s",
			strings.ToUpper(name+"s"), strings.ToUpper(name), of(name+"s", t.Elem.Scalar()), name, t, name+"s")
	}
}

func (f form) text(lanes int, x, y operand) string {
	t, result := f.from.Vector(lanes), f.to.Vector(lanes)
	call := fmt.Sprintf("%v %s", f.op, strings.Join([]string{"x", "y", "x"}[:f.op.Arity()], ", "))
	if f.isConversion() {
		call = fmt.Sprintf("%v %v x", f.op, result)
	}
	return fmt.Sprintf("func f(X %v, Y %v) %v {\n%s\n%s\nr = %s\nreturn r\n}", t, t, result, x("x", t), y("y", t), call)
}

// forms returns all that the verifier accepts.
func forms() (all []form) {
	for _, op := range ir.Ops() {
		if !op.IsLanewise() || op.IsApproximate() || op == ir.Select || op > ir.FConv {
			continue
		}
		for from := ir.I8; from <= ir.F64; from++ {
			for to := ir.Bool; to <= ir.F64; to++ {
				if _, err := ir.Parse("form", form{op, from, to}.text(1, varying, varying)); err == nil {
					all = append(all, form{op, from, to})
				}
			}
		}
	}
	return all
}

// sample returns a value that is likely to be at an edge.
func sample(r *rand.Rand, e ir.Elem) ir.Bits {
	near := func(x ir.Bits) ir.Bits { return x + ir.Bits(r.IntN(3)-1) }
	power := func() ir.Bits { return 1 << r.IntN(e.Bits()) }
	if e.IsFloat() {
		edges := []float64{0, 0, 0.5, 1, math.Inf(1), math.NaN(), 1 << 31, 1 << 32, 1 << 52, 1 << 63, 1 << 64, 5e-324,
			math.Ldexp(r.Float64(), r.IntN(70)), math.Ldexp(r.Float64(), r.IntN(70)), e.Float(r.Uint64())}
		x := e.FromFloat(edges[r.IntN(len(edges))]) ^ e.SignBit()*ir.Bits(r.IntN(2))
		return []ir.Bits{x, x, near(x)}[r.IntN(3)] & e.Ones()
	}
	top := power()
	choices := []ir.Bits{near(0), near(e.SignBit()), near(top), near(top + power()), near(top + top>>24), near(top + top>>53),
		ir.Bits(r.IntN(70)), r.Uint64(), r.Uint64() >> r.IntN(64)}
	x := choices[r.IntN(len(choices))]
	if r.IntN(4) == 0 {
		x = -x
	}
	return x & e.Ones()
}

func samples(r *rand.Rand, t ir.Type) []ir.Bits {
	lanes := make([]ir.Bits, t.Lanes())
	for k := range lanes {
		lanes[k] = sample(r, t.Elem)
	}
	return lanes
}

// A subject is a function as written, and expanded.
type subject struct {
	t             *testing.T
	source, after *ir.Func
	signlessZero  bool
}

func newSubject(t *testing.T, text string) *subject {
	t.Helper()
	f, err := ir.Parse("test", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	// A lowered builder turns the bitcasts of constants into constants, and leaves the op under test alone.
	f.Lowered = true
	after := expand.Run(ir.Clean(f), target.AVX2, nil)
	if err := ir.Verify(after); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	for v := range after.All(after.Body...) {
		if after.Op(v).IsLanewise() && !target.AVX2.Native(after, after.At(v)) {
			t.Fatalf("%s\nleaves an op that is not native:\n%s", text, after.Explain(v))
		}
	}
	return &subject{t: t, source: f, after: ir.Rewrite(after, checkDivision)}
}

// checkDivision traps where a divide instruction would fault.
func checkDivision(c *ir.Copier, v ir.Value) bool {
	if b, in := c.B, c.Src.At(v); ir.DivS <= in.Op && in.Op <= ir.RemU {
		x, y := c.Get(in.Args[0]), c.Get(in.Args[1])
		b.Check(b.DoConst(ir.Ne, y, 0), 1, ir.None, ir.None)
		if in.Op == ir.DivS || in.Op == ir.RemS {
			b.Check(b.Do(ir.Or, b.DoConst(ir.Ne, y, -1), b.DoConst(ir.Ne, x, int64(in.Type.Elem.SignBit()))), 2, ir.None, ir.None)
		}
	}
	return false
}

func (s *subject) check(x, y []ir.Bits) {
	s.t.Helper()
	want, err := interp.Run(s.source, nil, 0, x, y)
	if err != nil {
		s.t.Fatal(err)
	}
	got, err := interp.Run(s.after, nil, 0, x, y)
	if err != nil {
		s.t.Fatalf("%v on %#x, %#x\n%v%v", err, x, y, s.source, s.after)
	}
	e := s.source.Results[0].Elem
	for k, w := range want[0] {
		g := got[0][k]
		if g != w && !(e.IsFloat() && (math.IsNaN(e.Float(g)) && math.IsNaN(e.Float(w)) || s.signlessZero && e.Float(g) == e.Float(w))) {
			s.t.Fatalf("lane %d of %#x, %#x (first lanes %#x, %#x) is %#x, want %#x\n%v%v", k, x[k], y[k], x[0], y[0], g, w, s.source, s.after)
		}
	}
}

// checkSamples tries about that many lanes.
func (s *subject) checkSamples(r *rand.Rand, lanes int) {
	s.t.Helper()
	t := s.source.Type(s.source.Params[0])
	for range max(lanes/t.Lanes(), 4) {
		s.check(samples(r, t), samples(r, t))
	}
}

func operands(r *rand.Rand, t ir.Type) []operand {
	kinds := []operand{varying, splat(varying), constant(sample(r, t.Elem)), constant(samples(r, t)...)}
	if t.Elem.IsFloat() {
		return append(kinds, converted, constant(0), constant(t.Elem.SignBit()))
	}
	// Ranges matter most where they just fit, or just miss, some narrower type.
	narrow := func(op ir.Op) operand {
		widths := []int{3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 25, 31, 32, 33, 51, 52, 53, 54, 63}
		fit, _ := slices.BinarySearch(widths, t.Elem.Bits())
		return shifted(op, t.Elem.Bits()-widths[r.IntN(fit)])
	}
	return append(kinds, offset, narrow(ir.ShrU), narrow(ir.ShrS), splat(narrow(ir.ShrU)), constant(ir.Bits(r.IntN(t.Elem.Bits()+2))))
}

func TestEveryFormAndKindOfOperand(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, f := range forms() {
		t.Run(f.String(), func(t *testing.T) {
			for range *rounds {
				for _, lanes := range []int{1, 2 << r.IntN(4)} {
					typ := f.from.Vector(lanes)
					for i := range operands(r, typ) {
						for j := range operands(r, typ) {
							newSubject(t, f.text(lanes, operands(r, typ)[i], operands(r, typ)[j])).checkSamples(r, 24)
						}
					}
				}
				newSubject(t, f.text(ir.MaxLanes, varying, varying)).checkSamples(r, 0)
			}
		})
	}
}

func ramp(first int) []ir.Bits {
	lanes := make([]ir.Bits, ir.MaxLanes)
	for k := range lanes {
		lanes[k] = ir.Bits(first + k)
	}
	return lanes
}

func TestAllBytes(t *testing.T) {
	for _, f := range forms() {
		if f.from != ir.I8 || f.isConversion() || target.AVX2.Has(f.op, ir.I8.Vector(2)) {
			continue
		}
		t.Run(f.String(), func(t *testing.T) {
			both, uniform := newSubject(t, f.text(256, varying, varying)), newSubject(t, f.text(256, varying, splat(varying)))
			for y := range ir.Bits(1 << (8 * (f.op.Arity() - 1))) {
				ys := slices.Repeat([]ir.Bits{y}, 256)
				both.check(ramp(0), ys)
				both.check(ys, ramp(0))
				uniform.check(ramp(0), ys)
				newSubject(t, f.text(256, varying, constant(y))).check(ramp(0), ys)
			}
		})
	}
}

// A magic number fails first next to the largest multiples of the divisor.
func TestDivisionNextToMultiples(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 1500 * *rounds {
		e, lanes := ir.I16+ir.Elem(r.IntN(3)), []int{1, 8}[r.IntN(2)]
		f, d, spare := form{ir.DivS + ir.Op(r.IntN(4)), e, e}, max(sample(r, e), 1), r.IntN(2)*r.IntN(e.Bits())
		shift, size, limit := ir.ShrU, d, e.Ones()>>spare
		if f.op == ir.DivS || f.op == ir.RemS {
			shift, size, limit = ir.ShrS, min(d, -d&e.Ones()), limit/2+1
		}
		text := f.text(lanes, shifted(shift, spare), []operand{constant(d), constant(d), splat(varying), varying}[r.IntN(4)])
		if test := r.IntN(6); test < 2 {
			text = strings.Replace(text, fmt.Sprintf(") %v {", e.Vector(lanes)), fmt.Sprintf(") %v {", ir.Bool.Vector(lanes)), 1)
			text = strings.Replace(text, "return r", fmt.Sprintf("z = %v r, 0\nreturn z", ir.Eq+ir.Op(test)), 1)
		}
		s := newSubject(t, text)
		last := limit - limit%size
		for _, x := range []ir.Bits{last - size - 1, last - 1, last, last + 1, limit - 1, limit, size - 1, size, 0} {
			for _, x := range []ir.Bits{x, -x} {
				s.check(slices.Repeat([]ir.Bits{x << spare & e.Ones()}, lanes), slices.Repeat([]ir.Bits{d}, lanes))
			}
		}
	}
}

func TestFastExtremesKeepNaN(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, op := range []ir.Op{ir.FMin, ir.FMax} {
		for _, typ := range []ir.Type{ir.F32.Scalar(), ir.F32.Vector(8), ir.F64.Vector(2)} {
			for _, y := range operands(r, typ) {
				text := form{op, typ.Elem, typ.Elem}.text(typ.Lanes(), varying, y)
				s := newSubject(t, strings.Replace(text, op.String(), op.String()+".fast", 1))
				s.signlessZero = true
				s.checkSamples(r, 400)
			}
		}
	}
}
