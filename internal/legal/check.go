package legal

import (
	"fmt"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// Check reports the first instruction of f, which must be valid IR, that is not legal for t.
func Check(f *ir.Func, t *target.Target) error {
	for v := range f.All(f.Body...) {
		if problem := problemWith(f, t, v); problem != "" {
			return fmt.Errorf("%s is not legal for %s: %s\n%s", f.Name, t.Name, problem, f.Explain(v))
		}
	}
	return nil
}

func problemWith(f *ir.Func, t *target.Target, v ir.Value) string {
	in := f.At(v)
	if isFieldAccess(f, t, v) {
		return ""
	}
	for _, typ := range append(f.Types(f.Args(v)), in.Type) {
		switch {
		case isMask(typ) && (t.MaskRegs == 0 || typ.Lanes() > maxBits):
			return "a vector of Bool"
		case typ.Size() > t.VectorBytes:
			return fmt.Sprintf("%v is larger than a register", typ)
		}
	}
	switch op := in.Op; {
	case op.IsCounted(), op == ir.Span, op == ir.Require, op == ir.Pick,
		op == ir.StorePacked && f.Accessed(v).Lanes() > t.PackedLanes(f.Accessed(v).Elem):
		return fmt.Sprintf("%v has not been lowered", op)
	case op.IsMemory():
		return problemWithAccess(f, t, v)
	case op.IsLanewise() && !isNative(f, t, in):
		return fmt.Sprintf("the target has no such %v", op)
	}
	return ""
}

func isNative(f *ir.Func, t *target.Target, in *ir.Instr) bool {
	typ := f.Type(in.Args[in.Op.Arity()-1])
	switch op := in.Op; {
	case op == ir.Narrow:
		return !typ.IsVector()
	case op.IsShift() && !typ.IsVector():
		// A scalar count stays in range, though a shuffle on its way may hide that.
		return t.Has(op, typ)
	}
	return t.Native(f, in)
}

func problemWithAccess(f *ir.Func, t *target.Target, v ir.Value) string {
	at, typ := f.Address(v), f.Accessed(v)
	switch {
	case !f.Type(at.Index).IsVector():
		if !f.IsUnmasked(v) && !(typ.IsVector() && t.MasksMemory(typ.Elem)) {
			return "the target has no such masked access"
		}
	case f.Op(v) != ir.Load && !t.Scatters(typ.Elem):
		return "the target has no scatter of these"
	case !t.Gathers(typ.Elem) || !isGatherScale(at.Scale):
		return "the target has no such gather"
	}
	return ""
}
