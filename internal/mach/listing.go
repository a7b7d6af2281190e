package mach

import "github.com/weftsimd/weft/internal/reuse"

// A Listing collects instructions. The zero Listing is empty.
type Listing struct {
	Insts    []Inst
	operands reuse.Arena[Operand]
}

// Reset empties l, and makes room for about n instructions.
func (l *Listing) Reset(n int) {
	l.Insts = reuse.Emptied(l.Insts, n)
	l.operands.Reset(3 * n)
}

// Add appends a copy of in.
func (l *Listing) Add(in *Inst) {
	l.Insts = append(l.Insts, *in)
	l.Last().Args = l.operands.Keep(in.Args)
}

// Last returns the instruction that was added last.
func (l *Listing) Last() *Inst { return &l.Insts[len(l.Insts)-1] }

// StackGuard is the offset in a goroutine of the limit that every Go prologue
// compares SP with. The runtime raises it to ask for a yield.
const StackGuard = 16

// yieldLabel returns the label of yield i's cold path. The next one is where it resumes.
func (f *Func) yieldLabel(i int32) int32 { return f.numLabels() + 2*i }

// numAllLabels bounds the labels of the blocks and of the yields.
func (f *Func) numAllLabels() int32 { return f.yieldLabel(int32(len(f.Yields))) }
