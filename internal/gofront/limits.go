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

// The vectoriser compares each store with every access that it may meet, and emits a test for each two
// buffers that may overlap. Both grow with the square of the loop.
const (
	maxAccessPairs = 1_000_000
	maxBufferPairs = 10_000
)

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

// A tally counts accesses, or buffers.
type tally struct{ all, writing int64 }

// pairs returns how many pairs of them there are in which at least one writes.
func (t tally) pairs() int64 { return t.writing*(t.all-t.writing) + t.writing*(t.writing-1)/2 }

// countPairs returns how many pairs of a loop's accesses, and of its buffers, may conflict. A Local overlaps no other buffer.
func countPairs(f *ir.Func, loop ir.Value) (accessPairs, bufferPairs int64) {
	byRoot := map[ir.Value]tally{}
	for v := range f.All(loop) {
		if op := f.Op(v); op == ir.Store || op == ir.Load && f.At(v).Flags&ir.Fixed == 0 {
			root := f.Root(f.Arg(v, ir.ArgBuffer))
			byRoot[root] = tally{byRoot[root].all + 1, byRoot[root].writing + choose[int64](op == ir.Store, 1, 0)}
		}
	}
	var accesses, buffers tally
	for root, own := range byRoot {
		if f.Op(root) == ir.Local {
			accessPairs += own.pairs()
			continue
		}
		accesses = tally{accesses.all + own.all, accesses.writing + own.writing}
		buffers = tally{buffers.all + 1, buffers.writing + min(own.writing, 1)}
	}
	return accessPairs + accesses.pairs(), buffers.pairs()
}

// refuseWhole refuses the unit, and ends the search for more refusals in it.
func (t *translator) refuseWhole(why string) {
	t.statement = nil
	panic(t.pkg.tooLarge(t.unit.Loop, why))
}

func (p *Package) tooLarge(loop ast.Stmt, why string) diag.Refusal {
	return diag.Refusal{Pos: p.Position(loop.Pos()), What: "cannot compile this loop", Why: why, Fix: "split it into several loops"}
}
