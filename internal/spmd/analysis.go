package spmd

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
	"github.com/weftsimd/weft/internal/target"
)

// An analysis is what Widen learns about a predicated Attempt before it emits anything.
type analysis struct {
	*loop
	shapes *shape.Shapes
	target *target.Target // nil where nothing will be emitted

	sums  []*sum
	picks []*pick
	bails set // instructions besides Require that must give up rather than trap or go on

	scalarWork set // varying values that whole steps need no vector of
	ragged     set // private buffers whose elements differ in size, or straddle each other
	strewn     set // private buffers to which all lanes store at once, each at an index of its own

	cyclic []ir.Value // accesses that go round a cycle

	schedule
	accesses []*footprint
	hazards  []hazard // what is left to test at run time
}

// isInLine reports whether all lanes compute v at once, in the loop's own body, so that a step may
// work from its operands instead.
func (a *analysis) isInLine(v ir.Value) bool { return a.parents[v] == a.region && !a.serial[v] }
