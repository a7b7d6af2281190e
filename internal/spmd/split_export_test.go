package spmd

import "github.com/weftsimd/weft/internal/ir"

// SplitEagerly is SplitParallel for loops that are short enough to interpret.
func SplitEagerly(f *ir.Func) (*Split, *Obstacle) {
	return economy{loop: 1, piece: 1, vector: 2}.split(f)
}
