package gofront

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"

	"github.com/weftsimd/weft/internal/diag"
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

// maxOperators bounds a chain such as a+b+c. To find where each of its sums starts, go/ast walks down to a.
const maxOperators = 5000

// maxRevisions bounds the attempts at a unit, each of which starts from the beginning.
const maxRevisions = 256

const tooManyRevisions = "too many of its variables need an address or change what they point to, or too many of its loops are irregular"

func (t *translator) requireWithinLimits(f *ir.Func) {
	if at, problem := f.Excess(); at != ir.None {
		t.refuseWhole("with its calls inlined, " + problem)
	}
	for loop := range f.Regions() {
		if flags := f.At(loop).Flags; flags&ir.InLanes != 0 {
			accesses, buffers := countPairs(f, loop)
			if accesses > maxAccessPairs {
				t.refuseWhole("it has too many loads and stores that may touch the same memory")
			} else if buffers > maxBufferPairs && flags&ir.Independent == 0 {
				t.refuseWhole("it uses too many slices that may overlap")
			}
		}
	}
}

// refuseWhole refuses the unit, and ends the search for more refusals in it.
func (t *translator) refuseWhole(why string) {
	t.statement = nil
	panic(t.pkg.tooLarge(t.unit.Loop, why))
}

func (p *Package) tooLarge(loop ast.Stmt, why string) diag.Refusal {
	return diag.Refusal{Pos: p.Position(loop.Pos()), What: "cannot compile this loop", Why: why, Fix: "split it into several loops"}
}
