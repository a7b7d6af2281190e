package mach

import (
	"slices"

	"github.com/weftsimd/weft/internal/reuse"
)

// Linearize settles the order of an allocated function's blocks, and the jumps and
// branches between them. Hot innermost loops start at a multiple of align bytes.
//
// Empty blocks vanish. Ways out of a loop and then cold blocks go to the end. A
// loop that would end in a jump is rotated until one of its exit tests is last:
//
//	top: test; branch out; body; jump top   =>   jump test; top: body; test: branch top
//
// Doing that here, to allocated code, needs no new values and works for a test of
// any length. A short test is copied in place of the first jump.
func (f *Func) Linearize(align int) {
	n := len(f.Blocks)
	f.order, f.runs = reuse.Emptied(f.order, 3*n), reuse.Emptied(f.runs, n)
	l := linearizer{f: f, align: uint8(align), order: f.order[:0:n], leaving: f.order[n : n : 2*n], cold: f.order[2*n : 2*n]}
	l.markReached()
	l.placeRange(nil, 0, int32(n-1))
	order := append(append(l.order, l.leaving...), l.cold...)
	for i, b := range order {
		var next *Block
		if i+1 < len(order) {
			next = order[i+1]
		}
		l.add(run{block: b}, next)
	}
}

type linearizer struct {
	f                    *Func
	align                uint8
	order, leaving, cold []*Block
}

type placement struct {
	reached bool
	copied  bool   // a test short enough to copy in place of a jump to it
	named   bool   // some instruction refers to its label
	align   uint8  // not zero if it is first in a hot innermost loop
	dest    *Block // where going to the block really leads
}

// A run is a block in its final place, with the branch and the jump that follow it, if any.
type run struct {
	block, branch, jump *Block
	cond                Cond
	copy                bool // the block's label is elsewhere
}

// size returns the number of instructions in an allocated block.
func (b *Block) size() int { return len(b.Insts) + len(b.Moves) + len(b.Passing) }

// maxCopiedTest is the longest loop test, in instructions, that is copied.
const maxCopiedTest = 2

// markReached finds the blocks that remain once empty ones are skipped.
func (l *linearizer) markReached() {
	for _, b := range slices.Backward(l.f.Blocks) {
		dest := b
		if len(b.Succs) == 1 && b.size() == 0 && !b.IsHeader() {
			if dest = b.Succs[0]; dest.Index > b.Index {
				dest = dest.dest
			}
		}
		b.dest = dest
	}
	l.f.Blocks[0].reached = true
	for _, b := range l.f.Blocks {
		if !b.reached {
			continue
		}
		for i := range b.Succs {
			b.succ(i).reached = true
		}
	}
}

func (b *Block) succ(i int) *Block { return b.Succs[i].dest }

// placeRange orders the blocks from first to last, which are those of loop.
func (l *linearizer) placeRange(loop *Loop, first, last int32) {
	for i := first; i <= last; i++ {
		switch b := l.f.Blocks[i]; {
		case b.Loop != loop:
			l.placeLoop(b.Loop)
			i = b.Loop.Last
		case !b.reached:
		case b.Cold && i > 0:
			l.cold = append(l.cold, b)
		case b.Leaves:
			l.leaving = append(l.leaving, b)
		default:
			l.order = append(l.order, b)
		}
	}
}

func (l *linearizer) placeLoop(loop *Loop) {
	start, leaving := len(l.order), len(l.leaving)
	l.placeRange(loop, loop.First, loop.Last)
	body := l.order[start:]
	if len(body) == 0 {
		return
	}
	if last := body[len(body)-1]; l.exit(loop, last) == nil {
		if k := slices.IndexFunc(body, func(b *Block) bool { return l.exit(loop, b) != nil }); k >= 0 {
			test := body[k]
			test.copied = test.size() <= maxCopiedTest && len(test.polls) == 0
			slices.Reverse(body[:k+1])
			slices.Reverse(body[k+1:])
			slices.Reverse(body)
		}
	}
	if loop.Innermost {
		body[0].align = l.align
	}
	// The way out from the bottom test follows it directly.
	if k := slices.Index(l.leaving[leaving:], l.exit(loop, body[len(body)-1])); k >= 0 {
		k += leaving
		l.order = append(l.order, l.leaving[k])
		l.leaving = slices.Delete(l.leaving, k, k+1)
	}
}

// exit returns the block to which b's branch leaves the loop, if it does and that is not rare.
func (l *linearizer) exit(loop *Loop, b *Block) *Block {
	if b.Loop == loop && len(b.Succs) == 2 {
		for i, s := range b.Succs {
			if (!loop.Contains(s) || s.Leaves) && !b.succ(i).Cold {
				return b.succ(i)
			}
		}
	}
	return nil
}

// add appends r, with the way from its block to its successors, given the block that comes next.
func (l *linearizer) add(r run, next *Block) {
	switch b := r.block; {
	case b.Table != nil:
		for i, to := range b.Table.Targets {
			b.Table.Targets[i], to.dest.named = to.dest, true
		}
	case len(b.Succs) == 1 && b.succ(0) != next && b.succ(0).copied:
		l.f.runs = append(l.f.runs, r)
		l.add(run{block: b.succ(0), copy: true}, next)
		return
	case len(b.Succs) == 1:
		r.jump = b.succ(0)
	case len(b.Succs) == 2:
		r.cond, r.branch, r.jump = b.Cond, b.succ(0), b.succ(1)
		// Fall through if possible; otherwise let the deeper target take one jump, not two.
		if yes, no := r.branch, r.jump; yes == next || no != next && no.Depth() > yes.Depth() && !no.Leaves {
			r.cond, r.branch, r.jump = r.cond.Not(), no, yes
		}
		r.branch.named = true
	}
	if r.jump == next {
		r.jump = nil
	} else if r.jump != nil {
		r.jump.named = true
	}
	l.f.runs = append(l.f.runs, r)
}
