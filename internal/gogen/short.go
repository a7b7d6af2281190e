package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// Calling assembly costs as much as several iterations of a light loop, so a loop that is too short
// to make up for that runs as it was written:
//
//	if len(x) < 8 { the loop } else { the call }
//
// That is done only where Go gives the very bits that the lanes would, so the test decides nothing
// but speed, and need not count exactly.

// loop returns what stands for a unit.
func (p *kernelPrinter) loop(u *gofront.Unit) string {
	short, start := p.isShort(u), u.Loop.Pos()
	if short == "" {
		return p.call(u)
	} else if u.Label != nil {
		start = u.Label.Pos()
	}
	return fmt.Sprintf("if %s {\n%s\n} else %s", short, p.copy(start, u.Loop.End()), p.call(u))
}

// isShort returns the test for running Go's loop, or "" if that is never to be done.
func (p *kernelPrinter) isShort(u *gofront.Unit) string {
	f, breakEven := u.Func, p.routines[u][p.arch.tiers[len(p.arch.tiers)-1]].breakEven
	loop := onlyLoop(f, f.Body)
	rounding := roundingOf(f)
	if loop == ir.None || breakEven < 2 || rounding == inexact || rounding == fusable && p.arch.alwaysFuses() ||
		u.InitInGo || u.Ranged != nil || u.Label != nil && p.isGotoTarget(u.Label) {
		return ""
	}
	bounds := f.Region(loop).Args
	trips := p.integer(u, bounds[1])
	if trips == "" || !f.Is(bounds[0], 0) || f.IsConst(bounds[1]) {
		return ""
	}
	test := fmt.Sprintf("%s < %d", trips, breakEven)
	if rounding == fusable {
		p.probes = true
		test += " && !" + p.declared("weftGoFuses")
	}
	return test
}

// onlyLoop returns the marked loop of a body that has no other, and runs it once.
func onlyLoop(f *ir.Func, body []ir.Value) (loop ir.Value) {
	for _, v := range body {
		found := ir.None
		switch op := f.Op(v); {
		case op == ir.Block:
			found = onlyLoop(f, f.Region(v).Body)
		case op == ir.For && f.At(v).Flags&ir.InLanes != 0:
			found = v
		}
		if found != ir.None && loop != ir.None {
			return ir.None
		}
		loop = max(loop, found)
	}
	return loop
}

var operators = map[ir.Op]string{ir.Add: "+", ir.Sub: "-", ir.DivS: "/", ir.DivU: "/", ir.ShrS: ">>", ir.ShrU: ">>"}

// integer returns Go that cannot panic and has about the value of v, or "" if there is none.
func (p *kernelPrinter) integer(u *gofront.Unit, v ir.Value) string {
	f := u.Func
	if i := slices.Index(f.Params, v); i >= 0 && f.Type(v).Elem != ir.Bool {
		return p.argument(u.Inputs[i], mach.Slot{Type: "int64"})
	} else if c, ok := f.Int(v); ok {
		return strconv.FormatInt(c, 10)
	}
	// What only keeps a count in range is left out.
	op, x, y := f.Op(v), f.Arg(v, 0), f.Arg(v, 1)
	switch {
	case op == ir.SExt, op == ir.ZExt, op == ir.MaxS && f.Is(y, 0), op == ir.MinU && f.Range(y).Min > ir.MaxLength:
		return p.integer(u, x)
	case op == ir.Sub && f.Op(x) == ir.MaxS && slices.Contains(f.Args(x), y):
		x = f.Arg(x, 1-slices.Index(f.Args(x), y))
	case op != ir.Add && op != ir.Sub && (operators[op] == "" || !f.IsConst(y) || f.Range(y).Min < 1 || f.Range(y).Max > 63):
		return ""
	}
	if left, right := p.integer(u, x), p.integer(u, y); left != "" && right != "" {
		return "(" + left + " " + operators[op] + " " + right + ")"
	}
	return ""
}

// A rounding is how far Go's own floats may be from those of the lanes.
type rounding uint8

const (
	exact   rounding = iota
	fusable          // Go may fuse a multiply and an add, even across the edge of the loop
	inexact          // it is fast, or calls a function such as Exp
)

func roundingOf(f *ir.Func) (r rounding) {
	for v := range f.All(f.Body...) {
		switch in := f.At(v); {
		case in.Op.IsApproximate() || in.Op != ir.FToI && in.Flags&ir.Fast != 0:
			return inexact
		case in.Op == ir.FAdd || in.Op == ir.FSub || in.Op == ir.FMul || in.Op == ir.FDiv:
			r = fusable
		}
	}
	return r
}

// alwaysFuses is false where Go fuses only at some levels of the architecture, such as GOAMD64=v3.
func (a *architecture) alwaysFuses() bool { return a.goarch != "amd64" }

// fusionProbe declares the variable that says whether this build's Go fuses, if a kernel asks.
func (f *goFile) fusionProbe() {
	if f.probes {
		f.printf(f.verbatim(`
// %[1]s is set if Go fuses multiplies and adds in this build. Lanes never do, so even short loops then need assembly.
var %[1]s = %[2]s(1+0x1p-30, 1-0x1p-30, -1) != 0

//go:noinline
func %[2]s(x, y, z float64) float64 { return x*y + z }
`), f.declared("weftGoFuses"), f.declared("weftMulAdd"))
	}
}
