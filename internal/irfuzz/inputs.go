package irfuzz

import (
	"math"
	"math/rand/v2"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
)

// A param is a parameter of the function, with the way to make its argument.
type param struct {
	value
	flag string
	free bool // any expression may use it
	make func(*inputs) []ir.Bits
}

// inputs is a call in the making.
type inputs struct {
	irrun.Call
	*rand.Rand
	trips int // of the loop in lanes
}

func (g *generator) param(prefix string, t ir.Type, flag string, make func(*inputs) ir.Bits) value {
	v := value{g.name(prefix), t}
	g.params = append(g.params, param{value: v, flag: flag, make: func(in *inputs) []ir.Bits { return []ir.Bits{make(in)} }})
	return v
}

// input adds a parameter that may be anything.
func (g *generator) input(t ir.Type) value {
	v := value{g.name("x"), t}
	g.params = append(g.params, param{value: v, free: true, make: func(in *inputs) []ir.Bits { return in.lanes(t.Elem, t.Lanes()) }})
	return v
}

const callsPerProgram = 2

func (g *generator) calls(seed uint64) (calls []irrun.Call) {
	r := rand.New(rand.NewPCG(seed, 0))
	for k := range callsPerProgram {
		// One call is mostly tail. The other fills a vector or a few, and now and then an unrolled loop of bytes.
		in := &inputs{Rand: r, trips: r.IntN(20)}
		if k > 0 {
			in.trips += []int{16, 16, 32, 32, 32, 64, 64, 250}[r.IntN(8)]
		}
		for _, p := range g.params {
			in.Args = append(in.Args, p.make(in))
		}
		calls = append(calls, in.Call)
	}
	return calls
}

// buffer adds one with that many elements, and returns its number.
func (in *inputs) buffer(e ir.Elem, n int) int {
	in.Buffers = append(in.Buffers, irrun.Buffer{Elem: e, Lanes: in.lanes(e, n)})
	return len(in.Buffers) - 1
}

// lanes returns n values of one temper: small ones make comparisons go both ways, and equal ones
// switch all lanes on or off together.
func (in *inputs) lanes(e ir.Elem, n int) []ir.Bits {
	lanes, temper := make([]ir.Bits, n), in.IntN(8)
	for k := range lanes {
		switch {
		case temper == 0 && k > 0 && in.IntN(16) > 0:
			lanes[k] = lanes[k-1]
		case temper < 3:
			lanes[k] = small(e, in.IntN(24)-6)
		case temper < 5 && !e.IsFloat():
			lanes[k] = in.Uint64() & e.Ones()
		default:
			lanes[k] = edgy(e, in.IntN)
		}
	}
	return lanes
}

func small(e ir.Elem, x int) ir.Bits {
	if e.IsFloat() {
		return e.FromFloat(float64(x) / 2)
	}
	return ir.Bits(x) & e.Ones()
}

var edgeFloats = []float64{0, 1, 2, 0.5, 0.1, 3, 255, 1 << 24, 1 << 31, 1 << 32, 1 << 63, 1e30, 1e-40, 5e-324, math.Inf(1), math.NaN()}

// edgy returns a value that is likely to be at or next to an edge.
func edgy(e ir.Elem, below func(int) int) ir.Bits {
	kind := below(8)
	switch {
	case kind < 3 || e == ir.Bool:
		return small(e, below(18))
	case e.IsFloat() && kind < 6:
		return e.FromFloat(edgeFloats[below(len(edgeFloats))]) ^ e.SignBit()*ir.Bits(below(2))
	case e.IsFloat():
		return e.FromFloat(math.Ldexp(float64(below(1<<30)-1<<29), below(70)-40))
	}
	var x ir.Bits
	switch kind {
	case 3:
		x = -ir.Bits(below(10))
	case 4:
		x = 1<<below(e.Bits()) - ir.Bits(below(3)) + 1
	case 5:
		x = 1<<(8<<below(4)-below(2)) - ir.Bits(below(2))
	case 6:
		x = e.SignBit() - ir.Bits(below(3)) + 1
	default:
		x = ir.Bits(below(1<<30)) * 0x9e3779b97f4a7c15 >> below(64)
	}
	return x & e.Ones()
}
