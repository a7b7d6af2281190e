package amd64

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
)

func TestFastReciprocals(t *testing.T) {
	t.Run(tierAVX512.Name, func(t *testing.T) {
		b, typ := ir.NewBuilder("f"), ir.F32.Vector(16)
		b.Lowered, b.Fast = true, true
		x, one := b.Param("x", typ, 0), b.ConstFloat(typ, 1)
		b.Return(b.Do(ir.FDiv, one, x), b.Do(ir.FDiv, one, b.Do(ir.FSqrt, x)))
		l := tierAVX512.compileAndLoad(t, b.Finish(), 0)
		if text := listing(l.p); strings.Contains(text, "VDIVPS") || strings.Contains(text, "VSQRTPS") {
			t.Fatalf("the divider is used:\n%s", text)
		}
		if !tierAVX512.runs {
			t.Skip("compiled, but this CPU cannot run it")
		}
		r, layout := rand.New(rand.NewPCG(19, 20)), l.p.Layout()
		block := jit.NewBlock(layout)
		for range 4000 {
			lanes := edgeLanes(r, typ)
			lanes[0] = ir.F32.FromFloat(0x1p-128) + ir.Bits(r.IntN(600)) - 300 // where the reciprocal overflows
			block.Set(layout.Params[0], lanes...)
			l.code.Call(block.Pointer())
			for i, exact := range []func(float64) float64{func(x float64) float64 { return 1 / x }, func(x float64) float64 { return 1 / math.Sqrt(x) }} {
				for k, got := range block.Lanes(layout.Results[i], len(lanes)) {
					want := ir.F32.FromFloat(exact(ir.F32.Float(lanes[k])))
					g, w := ir.F32.Float(got), ir.F32.Float(want)
					if ulps := max(got, want) - min(got, want); (ulps > 2 || ulps > 0 && w == 0) && !math.IsNaN(w) || math.IsNaN(g) != math.IsNaN(w) {
						t.Fatalf("result %d for %g is %g, want %g", i, ir.F32.Float(lanes[k]), g, w)
					}
				}
			}
		}
	})
}
