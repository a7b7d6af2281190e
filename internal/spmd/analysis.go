package spmd

import "github.com/weftsimd/weft/internal/shape"

// An analysis is what Widen learns about a predicated Attempt before it emits anything.
type analysis struct {
	*loop
	shapes *shape.Shapes

	sums  []*sum
	picks []*pick
	bails set // instructions besides Require that must give up rather than trap or go on

	scalarWork set // varying values that whole steps need no vector of
	ragged     set // private buffers whose elements differ in size, or straddle each other

	schedule
	accesses []*footprint
	hazards  []hazard // what is left to test at run time
}
