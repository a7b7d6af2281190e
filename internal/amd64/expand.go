package amd64

import (
	"bytes"
	"math"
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

	changed     mach.Inst
	changedArgs [mach.MaxOperands]mach.Operand
}

// expand shows out the function's instructions: rows of the form table, labels and jumps, a Poll where
// the runtime is called, and Return. Each is valid only during the call.
func (p *Program) expand(out func(*mach.Inst)) {
	e := &expander{Cursor: p.f.Start(), out: out, evex: p.evex}
	e.wide = slices.ContainsFunc(p.f.Values, func(v mach.Value) bool { return v.Size >= 32 })
	if p.alignsFrame() {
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
	if e.aligned {
		in = e.fromBase(in)
	}
	e.out(in)
}

func (e *expander) Inst(in *mach.Inst) {
	switch {
	case in.Op == mach.Return:
		e.leave(mach.Return)
	case e.copying.Op != 0 && e.addInThree(in):
	case e.evex && in.Op >= mach.FirstOp:
		own := e.own(in)
		e.broadcastConstant(own)
		e.inLowRegisters(own)
	default:
		e.put(in)
	}
}

// own returns a copy of in that may be changed.
func (e *expander) own(in *mach.Inst) *mach.Inst {
	e.changed = *in
	e.changed.Args = append(e.changedArgs[:0], in.Args...)
	return &e.changed
}

// flagsAwaited reports whether the flags may be read by what comes next.
func (e *expander) flagsAwaited() bool {
	op := e.Next()
	return op == mach.Branch || forms[op].props&conditional != 0
}

// leave emits op, which goes to Go code. That needs its own BP, and dirty upper halves would slow it.
func (e *expander) leave(op mach.Op) {
	aligned := e.aligned
	if aligned && op == mach.Poll {
		e.saveBase(ownBase)
	}
	if aligned {
		e.loadBase(callersBase)
	}
	if e.wide {
		e.emit(VZEROUPPER, 16)
	}
	if e.emit(op, 0); aligned && op == mach.Poll {
		e.loadBase(ownBase)
	}
	e.aligned = aligned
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

// The instructions that move a value of each size between memory and a register.
var (
	scalarLoads  = [...]mach.Op{1: MOVBZX, 2: MOVWZX, 4: MOV, 8: MOV}
	vectorLoads  = [...]mach.Op{2: VPBROADCASTW, 4: VMOVSS, 8: VMOVSD, 16: VMOVUPS, 32: VMOVUPS, 64: VMOVUPS}
	vectorStores = [...]mach.Op{2: VMOVSSst, 4: VMOVSSst, 8: VMOVSDst, 16: VMOVUPSst, 32: VMOVUPSst, 64: VMOVUPSst} // a spill slot has room to spare
)

func (e *expander) Move(dst, src mach.Operand) {
	v := &e.F.Values[src.Reg]
	size := int(v.Size)
	if v.Class == mach.Mask {
		e.moveMask(dst, src)
		return
	}
	if v.Class == mach.Vector {
		switch wide := max(size, 16); {
		case dst.InMemory():
			e.emit(vectorStores[size], wide, dst, src)
		case src.InMemory():
			e.loadVector(dst, src, size)
		case src.Kind == mach.Register:
			e.emit(VMOVAPS, wide, dst, src)
		case src.Disp == 0:
			e.emit(VPXOR, 16, dst, dst, dst)
		case wide == 64 || dst.At.Num() >= 16:
			e.emit(VPTERNLOGD, wide, dst, dst, dst, dst, mach.Imm(0xff))
		default:
			e.emit(VPCMPEQD, wide, dst, dst, dst)
		}
		return
	}
	switch wide := max(size, 4); {
	case dst.InMemory():
		e.emit(MOVst, wide, dst, src)
	case src.Kind == mach.Register:
		e.emit(MOV, wide, dst, src)
	case src.Kind == mach.Immediate:
		e.loadImm(dst, src.Disp)
	case v.AddressOf && src.Kind != mach.Spill:
		e.emit(LEA, 8, dst, src)
	default:
		e.emit(scalarLoads[size], wide, dst, src)
	}
}

func (e *expander) moveMask(dst, src mach.Operand) {
	k0 := mach.P(mach.Phys(mach.Mask, 0)) // never written, so reading it waits for nothing
	switch {
	case dst.InMemory():
		e.emit(KMOVQst, maskSize, dst, src)
	case src.Kind != mach.Immediate:
		e.emit(KMOVQ, maskSize, dst, src)
	case src.Disp == 0:
		e.emit(KXORQ, maskSize, dst, k0, k0)
	default:
		e.emit(KXNORQ, maskSize, dst, k0, k0)
	}
}

// period returns the constant whose n bytes, repeated, are the size bytes that o reads, if there is
// one. Repeating it costs a load nothing, and leaves more of the cache to the data.
func (e *expander) period(o mach.Operand, n, size int) (mach.Operand, bool) {
	if o.Kind != mach.PoolEntry || n == 0 || n >= size {
		return o, false
	}
	data := e.F.Pool.Entry(o.ID)[o.Disp:]
	if len(data) < size || !bytes.Equal(data[n:size], data[:size-n]) {
		return o, false
	}
	return e.F.Pool.Add(data[:n]), true
}

func (e *expander) loadVector(dst, src mach.Operand, size int) {
	for _, op := range [...]mach.Op{VBROADCASTSS, VPBROADCASTQ, VBROADCASTI128} {
		if short, ok := e.period(src, int(forms[op].args[1].width.bytes(0)), size); ok && size >= 16 {
			e.emit(op, size, dst, short)
			return
		}
	}
	e.emit(vectorLoads[size], max(size, 16), dst, src)
}

// broadcastConstant makes in read one lane of a constant operand whose lanes are all equal.
func (e *expander) broadcastConstant(in *mach.Inst) {
	f := &forms[in.Op]
	for i, a := range f.args {
		if short, ok := e.period(in.Args[i], int(f.enc.evex.spread), int(a.width.bytes(in.Size))); ok {
			short.Broadcast = true
			in.Args[i] = short
		}
	}
}

func (e *expander) loadImm(dst mach.Operand, n int64) {
	switch {
	case n == 0 && !e.flagsAwaited():
		e.emit(XOR, 4, dst, dst, dst)
	case 0 <= n && n <= math.MaxUint32:
		e.emit(MOVwide, 4, dst, mach.Imm(n))
	case fits32(n):
		e.emit(MOVi, 8, dst, mach.Imm(n))
	default:
		e.emit(MOVwide, 8, dst, mach.Imm(n))
	}
}

func fits8(n int64) bool  { return n == int64(int8(n)) }
func fits32(n int64) bool { return n == int64(int32(n)) }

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
