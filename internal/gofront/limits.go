package gofront

import (
	"fmt"
	"go/types"
	"os"

	"github.com/weftsimd/weft/internal/ir"
)

// maxSource bounds one file of source, so that a stray one cannot exhaust memory.
const maxSource = 64 << 20

func readSource(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxSource || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("cannot read %s: a source file must be a plain file of at most %d MiB", path, maxSource>>20)
	}
	return os.ReadFile(path)
}

// maxWork bounds the statements, leaves and instructions of a unit, which inlining can make
// exponential in the size of the source.
const maxWork = 100_000

func (t *translator) spend(work int) {
	if t.spent += work; t.spent+t.b.NumValues() > maxWork {
		t.refuseWhole("with its calls inlined it is too large")
	}
}

// spendOnType counts the parts in the spelling of a type argument, which can double with each call.
func (t *translator) spendOnType(typ types.Type) {
	switch typ := types.Unalias(typ).(type) {
	case *types.Named:
		for arg := range typ.TypeArgs().Types() {
			t.spend(1)
			t.spendOnType(arg)
		}
	case *types.Struct:
		for field := range typ.Fields() {
			t.spend(1)
			t.spendOnType(field.Type())
		}
	case interface{ Elem() types.Type }:
		t.spendOnType(typ.Elem())
	}
}

func (t *translator) requireWithinLimits(f *ir.Func) {
	if at, problem := f.Excess(); at != ir.None {
		t.refuseWhole("with its calls inlined, " + problem)
	}
}

// refuseWhole refuses the unit, and ends the search for more refusals in it.
func (t *translator) refuseWhole(why string) {
	t.pos, t.statement, t.frame.foreign = t.unit.Loop.Pos(), nil, false
	t.refuse("cannot compile this loop", why, "split it into several loops")
}
