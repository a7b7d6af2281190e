package gofront

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A Trap is one way to panic. A failed check reports two values with it, called x and y here.
type Trap struct {
	Kind     TrapKind
	Unsigned bool           // x is
	Length   int64          // of the array, where the kind names one
	Type     types.Type     // of the constant given to panic
	Value    constant.Value // likewise
}

// A TrapKind is one of Go's run-time panics.
type TrapKind uint8

// The kinds of trap.
const (
	TrapIndex       TrapKind = iota // s[x] with length y
	TrapSliceLen                    // s[:x] with length y
	TrapSliceCap                    // s[:x] with capacity y
	TrapSliceLow                    // s[x:y]
	TrapSlice3Array                 // array[::x]
	TrapSlice3Cap                   // s[::x] with capacity y
	TrapSlice3High                  // s[:x:y]
	TrapSlice3Low                   // s[x:y:]
	TrapConvert                     // a slice of length x to an array
	TrapNil
	TrapDivide
	TrapShift    // by x
	TrapOverflow // of bits.Div
	TrapPanic
)

func (a Trap) equal(b Trap) bool {
	if a.Kind == TrapPanic && b.Kind == TrapPanic {
		return types.Identical(a.Type, b.Type) && constant.Compare(a.Value, token.EQL, b.Value)
	}
	return a == b
}

// check panics unless ok, and returns ok.
func (t *translator) check(ok ir.Value, trap Trap, x, y ir.Value) ir.Value {
	if holds, known := t.b.Known(ok); holds && known {
		return ok
	}
	code := slices.IndexFunc(t.pkg.Traps, trap.equal) + 1
	if code == 0 {
		t.pkg.Traps = append(t.pkg.Traps, trap)
		code = len(t.pkg.Traps)
	}
	t.log.checks++
	t.b.Check(ok, int64(code), x, y)
	return ok
}

// An index is an integer of any type, widened to I64.
type index struct {
	ir.Value
	unsigned bool // and so large that it matters to a panic's message
}

// checkBound panics unless x is within limit by op: LtU or LeU.
func (t *translator) checkBound(op ir.Op, trap Trap, x index, limit ir.Value) ir.Value {
	trap.Unsigned = x.unsigned
	return t.check(t.b.Do(op, x.Value, limit), trap, x.Value, limit)
}

func (t *translator) checkDivisor(y ir.Value) {
	t.check(t.b.DoConst(ir.Ne, y, 0), Trap{Kind: TrapDivide}, ir.None, ir.None)
}
