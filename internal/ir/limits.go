package ir

import "fmt"

// Front ends refuse what nests deeper than this, since some analyses take time with the square of the depth.
const (
	MaxNesting = 1000 // of regions
	MaxLoops   = 32   // of those that are loops
)

// MaxLocals is the most bytes that the Locals of a function may take together.
const MaxLocals = 1 << 20

// Excess returns the first instruction at which f passes one of those limits, and says which.
// It returns None if there is none.
func (f *Func) Excess() (at Value, problem string) {
	var locals int64
	var walk func(body []Value, depth, loops int)
	walk = func(body []Value, depth, loops int) {
		for _, v := range body {
			switch op := f.Op(v); {
			case at != None:
				return
			case op == Local && f.At(v).Imm > MaxLocals-locals:
				at, problem = v, fmt.Sprintf("local arrays take more than %d KiB together", MaxLocals>>10)
			case op == Local:
				locals += f.At(v).Imm
			case op.IsLoop() && loops == MaxLoops:
				at, problem = v, fmt.Sprintf("loops nest more than %d deep", MaxLoops)
			case op.IsRegion() && depth == MaxNesting:
				at, problem = v, fmt.Sprintf("branches and calls nest more than %d deep", MaxNesting)
			case op.IsRegion():
				walk(f.Region(v).Body, depth+1, loops+choose(op.IsLoop(), 1, 0))
				walk(f.Region(v).Else, depth+1, loops)
			}
		}
	}
	walk(f.Body, 0, 0)
	return at, problem
}
