package amd64

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
)

func TestFastReciprocalRoot(t *testing.T) {
	t.Run(tierAVX512.Name, func(t *testing.T) {
		b, typ := ir.NewBuilder("f"), ir.F32.Vector(16)
		b.Lowered, b.Fast = true, true
		x, one := b.Param("x", typ, 0), b.ConstFloat(typ, 1)
		b.Return(b.Do(ir.FDiv, one, b.Do(ir.FSqrt, x)))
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
			block.Set(layout.Params[0], lanes...)
			l.code.Call(block.Pointer())
			for k, got := range block.Lanes(layout.Results[0], len(lanes)) {
				x := ir.F32.Float(lanes[k])
				want := ir.F32.FromFloat(1 / math.Sqrt(x))
				g, w := ir.F32.Float(got), ir.F32.Float(want)
				allowed := ir.Bits(when(w == 0 || math.IsInf(w, 0), 0, 2))
				if math.IsNaN(g) != math.IsNaN(w) || !math.IsNaN(w) && max(got, want)-min(got, want) > allowed {
					t.Fatalf("for %g it gives %g, want %g", x, g, w)
				}
			}
		}
	})
}
