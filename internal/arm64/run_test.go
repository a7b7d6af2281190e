package arm64_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
	"github.com/weftsimd/weft/internal/qemu"
)

// A maker builds a function that reads one buffer of random bytes and stores each result in another.
type maker struct {
	*ir.Builder
	r       *rand.Rand
	in, out ir.Value
	input   []ir.Bits
	stored  int64
}

func newMaker(name string) *maker {
	b := ir.NewBuilder(name)
	in, out := b.Param("in", ir.Ptr.Scalar(), 0), b.Param("out", ir.Ptr.Scalar(), 0)
	return &maker{Builder: b, r: rand.New(rand.NewPCG(3, 4)), in: in, out: out}
}

var edgeFloats = []float64{0, 0.5, 1.5, 2.5, 1e-40, 1 << 31, 1<<31 - 1, 1 << 63, 3e38, math.Inf(1), math.NaN()}

// edge returns an e that is likely to be special.
func (m *maker) edge(e ir.Elem) ir.Bits {
	switch k := m.r.IntN(3); {
	case e.IsFloat():
		return e.FromFloat(edgeFloats[m.r.IntN(len(edgeFloats))]) ^ ir.Bits(m.r.IntN(2))*e.SignBit()
	case k == 0:
		return m.r.Uint64()
	case k == 1:
		return ir.Bits(m.r.IntN(12) - 2)
	}
	return 1<<(8<<m.r.IntN(4)-m.r.IntN(2)) - ir.Bits(m.r.IntN(2))
}

// value loads a new t.
func (m *maker) value(t ir.Type) ir.Value {
	at := ir.Address{Buffer: m.in, Offset: int64(len(m.input))}
	for range t.Lanes() {
		for x, i := m.edge(t.Elem), 0; i < t.Elem.Size(); i++ {
			m.input = append(m.input, x>>(8*i)&0xff)
		}
	}
	return m.Load(t, at, ir.None)
}

// keep stores x, with any NaN in it made zero.
func (m *maker) keep(x ir.Value) {
	t := m.Type(x)
	if t.Elem == ir.Bool {
		x = m.Do(ir.Select, x, m.Const(t.Of(ir.I8), 3), m.Const(t.Of(ir.I8), 5))
	} else if t.Elem.IsFloat() {
		x = m.Do(ir.Select, m.Do(ir.FEq, x, x), x, m.Zero(t))
	}
	m.store(x)
}

func (m *maker) store(x ir.Value) {
	m.Store(ir.Address{Buffer: m.out, Offset: m.stored}, x, ir.None)
	m.stored += int64(m.Type(x).Size())
}

// check compares the function with the interpreter, and returns its assembly.
func (m *maker) check(t *testing.T) string {
	t.Helper()
	qemu.Need(t)
	f := m.Finish()
	call := irrun.Call{
		Args:    [][]ir.Bits{{irrun.Pointer(0, 0)}, {irrun.Pointer(1, 0)}},
		Buffers: []irrun.Buffer{{Elem: ir.I8, Lanes: m.input}, {Elem: ir.I8, Lanes: make([]ir.Bits, m.stored)}},
	}
	want, err := irrun.Interpret(f, call)
	if err != nil {
		t.Fatal(err)
	}
	p, err := irrun.CompileFor(f, backend.NEON)
	if err == nil {
		err = p.Check(call, want)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p.Assembly()
}

// accepts reports whether op can make a result from operands of type t.
func accepts(op ir.Op, result, t ir.Type) bool {
	b := ir.NewBuilder("probe")
	b.Lowered = true
	in := ir.Instr{Op: op, Type: result}
	for i := range op.Arity() {
		in.Args[i] = b.Param("", t, 0)
	}
	v := b.Emit(in)
	b.Return(v)
	return b.Type(v) == result && ir.Verify(b.Finish()) == nil
}

func TestEveryOp(t *testing.T) {
	for _, op := range ir.Ops() {
		if !op.IsLanewise() || op.IsApproximate() || op == ir.Select || op > ir.FConv {
			continue
		}
		m := newMaker(op.String())
		for e := ir.I8; e <= ir.F64; e++ {
			for _, lanes := range []int{1, 2, 32 / e.Size()} {
				typ := e.Vector(lanes)
				for to := ir.Bool; to <= ir.F64; to++ {
					if op < ir.ZExt && to != e && to != ir.Bool || op >= ir.ZExt && to == e || !accepts(op, typ.Of(to), typ) {
						continue
					}
					for _, withConst := range []bool{false, true}[:min(op.Arity(), 2)] {
						in := ir.Instr{Op: op, Type: typ.Of(to)}
						for i := range op.Arity() {
							in.Args[i] = m.value(typ)
						}
						if withConst {
							in.Args[1] = m.ConstBits(typ, m.edge(e))
						}
						m.keep(m.Emit(in))
					}
				}
			}
		}
		m.check(t)
	}
}

func TestWideningArithmetic(t *testing.T) {
	for _, op := range []ir.Op{ir.Add, ir.Sub, ir.Mul} {
		m := newMaker(op.String())
		for e := ir.I8; e <= ir.I32; e++ {
			narrow, wide := e.Vector(16/e.Size()), e+1
			for _, extend := range []ir.Op{ir.ZExt, ir.SExt} {
				x := m.Convert(extend, wide, m.value(narrow))
				others := []ir.Value{
					m.Convert(ir.ZExt, wide, m.value(narrow)), m.Convert(ir.SExt, wide, m.value(narrow)), m.value(narrow.Of(wide)),
					m.Const(m.Type(x), 101), m.Const(m.Type(x), -101), m.ConstBits(m.Type(x), e.Ones()-2),
					m.Do(ir.Sub, m.ConstBits(m.Type(x), e.Ones()), m.Convert(extend, wide, m.value(narrow))),
				}
				for _, y := range others {
					m.keep(m.Do(ir.Add, m.value(m.Type(x)), m.Do(op, x, y)))
					m.keep(m.Do(ir.Sub, m.value(m.Type(x)), m.Do(op, y, m.Convert(extend, wide, m.value(narrow)))))
				}
			}
		}
		m.check(t)
	}
}

func TestShuffles(t *testing.T) {
	for e := ir.I8; e <= ir.I64; e++ {
		m, n := newMaker("shuffles"), 16/e.Size()
		orders := []func(k int) int{
			func(k int) int { return k%2*n + k/2 }, func(k int) int { return k%2*n + (k+n)/2 },
			func(k int) int { return 2 * k }, func(k int) int { return 2*k + 1 },
			func(k int) int { return k%2*n + k&^1 }, func(k int) int { return k%2*n + k | 1 },
			func(k int) int { return k + 1 }, func(k int) int { return k ^ 1 }, func(k int) int { return k ^ (n - 1) },
			func(int) int { return 1 }, func(k int) int { return k + k/(n-1)*2 }, func(k int) int { return k + k%2*n },
		}
		for range 4 {
			random := m.r.Perm(2 * n)
			orders = append(orders, func(k int) int { return random[k] })
		}
		for _, from := range orders {
			x := m.value(e.Vector(n))
			for _, y := range []ir.Value{x, m.value(e.Vector(n)), m.Zero(e.Vector(n))} {
				m.keep(m.Shuffle(x, y, n, from))
				m.keep(m.Shuffle(y, x, max(n/2, 2), from))
			}
		}
		m.check(t)
	}
}

// across returns a vector like each of parts, whose lane k is lane from(k) of all of them in a row.
func (m *maker) across(parts []ir.Value, from func(k int) int) ir.Value {
	n := m.Type(parts[0]).Lanes()
	x := m.Shuffle(parts[0], parts[1], n, func(k int) int { return from(k) % (2 * n) })
	for i, part := range parts[2:] {
		x = m.Shuffle(x, part, n, func(k int) int {
			if from(k)/n == i+2 {
				return n + from(k)%n
			}
			return k
		})
	}
	return x
}

func TestRecords(t *testing.T) {
	for count := 2; count <= 4; count++ {
		for e := ir.I8; e <= ir.I64; e++ {
			for _, size := range []int{max(8, 4*e.Size()), 64} {
				m, typ := newMaker("records"), e.Vector(size/e.Size())
				parts, fields, n := make([]ir.Value, count), make([]ir.Value, count), typ.Lanes()
				for i := range parts {
					parts[i] = m.value(typ)
				}
				for i := range fields {
					fields[i] = m.DoConst(ir.Add, m.across(parts, func(k int) int { return k*count + i }), int64(i))
				}
				slices.Reverse(fields)
				for i := range parts {
					m.store(m.across(fields, func(k int) int { return (i*n+k)%count*n + (i*n+k)/count }))
				}
				text := m.check(t)
				for _, name := range []string{"VLD", "VST"} {
					if got, want := strings.Count(text, fmt.Sprint(name, count)), max(size/16, 1); got != want {
						t.Errorf("%d fields of %v take %d of %s, want %d:\n%s", count, typ, got, name, want, text)
					}
				}
			}
		}
	}
}
