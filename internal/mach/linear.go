package mach

import "slices"

// Linearize turns an allocated function into one list of instructions, with
// labels, jumps and branches in place of blocks. Hot innermost loops start at a
// multiple of align bytes.
//
// Empty blocks vanish. Ways out of a loop and then cold blocks go to the end. A
// loop that would end in a jump is rotated until one of its exit tests is last:
//
//	top: test; branch out; body; jump top   =>   jump test; top: body; test: branch top
//
// Doing that here, to allocated code, needs no new values and works for a test of
// any length. A short test is copied in place of the first jump.
func (f *Func) Linearize(align int) []Inst {
	l := linearizer{f: f, info: make([]placement, len(f.Blocks)), order: make([]*Block, 0, len(f.Blocks))}
	size := l.markReached()
	l.placeRange(nil, 0, int32(len(f.Blocks)-1))
	order := slices.Concat(l.order, l.leaving, l.cold)

	l.out = make([]Inst, 0, size+3*len(order))
	for i, b := range order {
		var next *Block
		if i+1 < len(order) {
			next = order[i+1]
		}
		label := f.NewInst(Label, 0, LabelOf(b.ID))
		if l.info[b.Index].top {
			label.Size = uint8(align)
		}
		l.out = append(l.out, label)
		l.emit(b, next)
	}
	return slices.DeleteFunc(l.out, func(in Inst) bool {
		return in.Op == Label && !l.info[f.byID[in.Args[0].ID].Index].named
	})
}

type linearizer struct {
	f                    *Func
	info                 []placement // by block index
	order, leaving, cold []*Block
	out                  []Inst
}

type placement struct {
	dest    *Block // where going to the block really leads
	reached bool
	top     bool // first in a hot innermost loop
	copied  bool // a test short enough to copy in place of a jump to it
	named   bool // some instruction refers to its label
}

// maxCopiedTest is the longest loop test, in instructions, that is copied.
const maxCopiedTest = 2

// markReached finds the blocks that remain once empty ones are skipped, and
// returns how many instructions they hold.
func (l *linearizer) markReached() (size int) {
	for _, b := range slices.Backward(l.f.Blocks) {
		dest := b
		if len(b.Succs) == 1 && len(b.Insts)+len(b.Moves) == 0 && !b.IsHeader() {
			if dest = b.Succs[0]; dest.Index > b.Index {
				dest = l.info[dest.Index].dest
			}
		}
		l.info[b.Index].dest = dest
	}
	l.info[0].reached = true
	for _, b := range l.f.Blocks {
		if !l.info[b.Index].reached {
			continue
		}
		size += len(b.Insts) + len(b.Moves)
		for i := range b.Succs {
			l.info[l.succ(b, i).Index].reached = true
		}
	}
	return size
}

func (l *linearizer) succ(b *Block, i int) *Block { return l.info[b.Succs[i].Index].dest }

// placeRange orders the blocks from first to last, which are those of loop.
func (l *linearizer) placeRange(loop *Loop, first, last int32) {
	for i := first; i <= last; i++ {
		switch b := l.f.Blocks[i]; {
		case b.Loop != loop:
			l.placeLoop(b.Loop)
			i = b.Loop.Last
		case !l.info[i].reached:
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
			l.info[test.Index].copied = len(test.Insts) <= maxCopiedTest &&
				!slices.ContainsFunc(test.Insts, func(in Inst) bool { return in.Op == Poll })
			slices.Reverse(body[:k+1])
			slices.Reverse(body[k+1:])
			slices.Reverse(body)
		}
	}
	l.info[body[0].Index].top = l.info[body[0].Index].top || loop.Innermost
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
			if (!loop.Contains(s) || s.Leaves) && !l.succ(b, i).Cold {
				return l.succ(b, i)
			}
		}
	}
	return nil
}

func (l *linearizer) emit(b, next *Block) {
	l.out = append(append(l.out, b.Insts...), b.Moves...)
	l.f.Pos = b.Pos
	if b.Table != nil {
		for i, to := range b.Table.Targets {
			b.Table.Targets[i] = l.info[to.Index].dest
			l.info[b.Table.Targets[i].Index].named = true
		}
		return
	}
	switch len(b.Succs) {
	case 0:
		l.out = append(l.out, l.f.NewInst(Return, 0))
	case 1:
		if to := l.succ(b, 0); to != next && l.info[to.Index].copied {
			l.emit(to, next)
		} else if to != next {
			l.goTo(Jump, 0, to)
		}
	default:
		cond, yes, no := b.Cond, l.succ(b, 0), l.succ(b, 1)
		// Fall through if possible; otherwise let the deeper target take one jump, not two.
		if yes == next || no != next && no.Depth() > yes.Depth() && !no.Leaves {
			cond, yes, no = cond.Not(), no, yes
		}
		l.goTo(Branch, cond, yes)
		if no != next {
			l.goTo(Jump, 0, no)
		}
	}
}

func (l *linearizer) goTo(op Op, cond Cond, to *Block) {
	in := l.f.NewInst(op, 0, LabelOf(to.ID))
	in.Cond = cond
	l.out = append(l.out, in)
	l.info[to.Index].named = true
}
