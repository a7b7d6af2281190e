package gogen

import (
	"fmt"
	"go/constant"
	"go/types"
	"strconv"

	"github.com/weftsimd/weft/internal/gofront"
)

// raisers holds, for each kind of trap, a statement that makes Go panic in just that way, given the
// reported values X and y and the length N. Elements of no size let a slice of any length be made.
var raisers = [...]string{
	gofront.TrapIndex:       "_ = make([]struct{}, y)[X]",
	gofront.TrapSliceLen:    "_ = (*(*string)(POINTER(&[2]int64{0, y})))[:X]",
	gofront.TrapSliceCap:    "_ = make([]struct{}, y)[:X]",
	gofront.TrapSliceLow:    "_ = make([]struct{}, y)[X:y]",
	gofront.TrapSlice3Array: "_ = new([N]struct{})[:0:X]",
	gofront.TrapSlice3Cap:   "_ = make([]struct{}, y)[:0:X]",
	gofront.TrapSlice3High:  "_ = make([]struct{}, y)[:X:y]",
	gofront.TrapSlice3Low:   "_ = make([]struct{}, y)[X:y:y]",
	gofront.TrapConvert:     "_ = (*[N]struct{})(make([]struct{}, X))",
	gofront.TrapNil:         "var p *int64\n*p = X",
	gofront.TrapDivide:      "_ = X / y",
	gofront.TrapShift:       "_ = y << X",
	gofront.TrapOverflow:    "DIV(1, 0, 1)",
}

func (f *goFile) panicFunc() string { return f.declared("weftPanic") }

// panics declares the function that turns the given traps into panics.
func (f *goFile) panics(codes []int64) {
	if len(codes) == 0 {
		return
	}
	trap, x, y := f.names.own("trap"), f.names.own("trapX"), f.names.own("trapY")
	f.printf("\n// %s repeats an operation that failed its check in assembly, so that the panic is Go's own.\n", f.panicFunc())
	f.printf("//\n//go:noinline\nfunc %s(%s, %s, %s %s) {\nswitch %[2]s {\n", f.panicFunc(), trap, x, y, f.predeclared("int64"))
	for _, code := range codes {
		f.printf("case %d:\n%s\n", code, f.raiser(f.Traps[code-1], x, y))
	}
	f.printf("}\n}\n")
}

func (f *goFile) raiser(trap gofront.Trap, x, y string) string {
	if trap.Kind == gofront.TrapPanic {
		return fmt.Sprintf("%s(%s(%s))", f.predeclared("panic"), f.typeName(trap.Type), literal(trap.Value, trap.Type))
	}
	return word.ReplaceAllStringFunc(f.verbatim(raisers[trap.Kind]), func(w string) string {
		switch {
		case w == "X" && trap.Unsigned:
			return f.predeclared("uint64") + "(" + x + ")"
		case w == "X":
			return x
		case w == "y":
			return y
		case w == "N":
			return strconv.FormatInt(trap.Length, 10)
		case w == "POINTER":
			return f.unsafe("Pointer")
		case w == "DIV":
			return f.imported("math/bits", "bits") + ".Div64"
		}
		return w
	})
}

// literal spells a constant so that it converts to the same typ.
func literal(c constant.Value, typ types.Type) string {
	float := func(c constant.Value) string {
		x, _ := constant.Float64Val(constant.ToFloat(c))
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	switch info := typ.Underlying().(*types.Basic).Info(); {
	case info&types.IsFloat != 0:
		return float(c)
	case info&types.IsComplex != 0:
		return fmt.Sprintf("%s + %si", float(constant.Real(c)), float(constant.Imag(c)))
	case info&types.IsInteger != 0:
		c = constant.ToInt(c)
	}
	return c.ExactString()
}
