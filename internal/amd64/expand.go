package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// An expander replaces moves and polls with real instructions. It implements mach.Expander.
type expander struct {
	mach.Cursor
	out  func(*mach.Inst)
	evex bool // the tier has AVX-512
	wide bool // the function touches the upper halves of vector registers

	aligned bool // BP points into the frame

	// A copy between integer registers waits for the next instruction, which may absorb it.
	copying  mach.Inst
	copyArgs [2]mach.Operand

	changed draft
}

// A draft is room for an instruction that is being changed.
type draft struct {
	inst mach.Inst
	args [mach.MaxOperands]mach.Operand
}

// of returns a copy of in, which lasts until the next call.
func (d *draft) of(in *mach.Inst) *mach.Inst {
	d.inst = *in
	d.inst.Args = append(d.args[:0], in.Args...)
	return &d.inst
}

// expand shows out the function's instructions: rows of the form table, labels and jumps, a Poll where
// the runtime is called, and Return. Each is valid only during the call.
func (p *Program) expand(out func(*mach.Inst)) {
	e := &expander{Cursor: p.f.Start(), out: out, evex: p.evex, aligned: alignsFrame(p.f)}
	e.wide = slices.ContainsFunc(p.f.Values, func(v mach.Value) bool { return v.Size >= 32 })
	if e.aligned {
		e.alignFrame()
	}
	e.Walk(e)
}

func (e *expander) emit(op mach.Op, size int, args ...mach.Operand) { e.put(e.Make(op, size, args...)) }

func (e *expander) put(in *mach.Inst) {
	if e.copying.Op != 0 {
		e.out(&e.copying)
		e.copying.Op = 0
	}
	if in.Op == MOV && in.Args[1].Kind == mach.Register {
		e.copying, e.copyArgs = *in, [2]mach.Operand(in.Args)
		e.copying.Args = e.copyArgs[:]
		return
	}
	e.out(in)
}

func (e *expander) Inst(in *mach.Inst) {
	switch {
	case in.Op >= mach.FirstOp && in.Op != MOV && !e.evex && e.copying.Op == 0: // most need nothing
		e.out(in)
	case in.Op == mach.Return:
		e.leave(mach.Return)
	case e.copying.Op != 0 && e.addInThree(in):
	case e.evex && in.Op >= mach.FirstOp:
		own := e.changed.of(in)
		e.broadcastConstant(own)
		e.inLowRegisters(own)
	default:
		e.put(in)
	}
}

// flagsAwaited reports whether the flags may be read by what comes next.
func (e *expander) flagsAwaited() bool {
	op := e.Next()
	return op == mach.Branch || forms[op].props&conditional != 0
}

// leave emits op, which goes to Go code. That needs its own BP, and dirty upper halves would slow it.
func (e *expander) leave(op mach.Op) {
	if e.aligned && op == mach.Poll {
		e.saveBase(ownBase)
	}
	if e.aligned {
		e.loadBase(callersBase)
	}
	if e.wide {
		e.emit(VZEROUPPER, 16)
	}
	if e.emit(op, 0); e.aligned && op == mach.Poll {
		e.loadBase(ownBase)
	}
}

// addInThree turns the waiting copy and an addition to it into one LEA.
func (e *expander) addInThree(in *mach.Inst) bool {
	if in.Op != ADD && in.Op != ADDi || e.flagsAwaited() {
		return false
	}
	prev, dst, y := &e.copying, in.Args[0], in.Args[2]
	if prev.Size < in.Size || prev.Args[0].At != dst.At || y.InMemory() || y.Kind == mach.Register && y.At == dst.At {
		return false
	}
	sum := mach.Operand{Kind: mach.Address, At: prev.Args[1].At, Disp: y.Disp}
	if y.Kind == mach.Register {
		sum.IndexAt, sum.Scale = y.At, 1
	}
	prev.Op = 0
	e.emit(LEA, int(in.Size), dst, sum)
	return true
}

func (e *expander) Poll(cold mach.Operand) {
	e.emit(CMP, 8, mach.P(sp), mach.Operand{Kind: mach.Address, At: regG, Disp: mach.StackGuard})
	branch := e.Make(mach.Branch, 0, cold)
	branch.Cond = condLS
	e.put(branch)
}

func (e *expander) Yield() { e.leave(mach.Poll) }

func (e *expander) Rebase(slot, root mach.Operand, add bool) {
	e.Move(mach.P(ax), root)
	if add {
		e.emit(ADDst, 8, slot, mach.P(ax))
	} else {
		e.emit(SUBst, 8, slot, mach.P(ax))
	}
}
