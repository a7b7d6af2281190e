package explain

import (
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/spmd"
)

const (
	boundsCheck = "bounds check"
	overlapTest = "overlap test"
)

// checkNames names the checks other than those of bounds.
var checkNames = map[gofront.TrapKind]string{
	gofront.TrapNil: "nil check", gofront.TrapDivide: "divisor check", gofront.TrapOverflow: "divisor check",
	gofront.TrapShift: "shift check", gofront.TrapPanic: "panic condition",
}

func subjectOf(check string) string { return strings.Fields(check)[0] }

// noteChecks returns the checks that are made before the loop, and those that are left in it.
func (l *lanes) noteChecks(r spmd.Report) (once, each tally) {
	left := slices.Clone(r.Checks)
	for _, v := range l.instrs {
		if l.f.Op(v) != ir.Check {
			continue
		}
		at := l.f.Place(v)
		name, ok := checkNames[l.pkg.Traps[l.f.At(v).Imm-1].Kind]
		if !ok {
			name = boundsCheck
		}
		if i := slices.Index(left, at); i < 0 {
			once = append(once, name)
			l.note(at, checkedOnce, subjectOf(name))
		} else {
			each, left = append(each, name), slices.Delete(left, i, i+1)
			l.note(at, checkedEach, subjectOf(name))
			if !slices.ContainsFunc(r.Accesses, func(a spmd.AccessReport) bool { return a.Pos == at && a.Kind == spmd.Packed }) {
				l.hint(at, choose(ok, checkHint, indexHint))
			}
		}
	}
	for _, at := range r.StepOverlaps {
		each = append(each, overlapTest)
		l.note(at, checkedEach, subjectOf(overlapTest))
		l.hint(at, overlapHint)
	}
	return once, append(each, slices.Repeat(tally{"exit test"}, len(r.Exits))...)
}

// earlyOverlapTests counts those that Speculate has left in f for the loop at a place: they guard
// what is loaded or stored only once.
func earlyOverlapTests(f *ir.Func, loop diag.Pos) (n int) {
	for v := range f.All(f.Body...) {
		if f.Op(v) == ir.If && f.Place(v) == loop && spmd.ComparesAddresses(f, f.Args(v)[0]) {
			n++
		}
	}
	return n
}
