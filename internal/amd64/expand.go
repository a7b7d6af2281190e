package amd64

import (
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// An expander replaces moves and polls with real instructions.
type expander struct {
	f    *mach.Func
	out  []mach.Inst
	evex bool // the tier has AVX-512
	wide bool // the function touches the upper halves of vector registers
}

func expand(f *mach.Func, insts []mach.Inst, evex bool) []mach.Inst {
	size := len(insts) + len(insts)/8
	for _, y := range f.Yields {
		size += len(y.Save) + len(y.Restore) + 4*len(y.Pointers) + 8
	}
	e := expander{f: f, evex: evex, out: make([]mach.Inst, 0, size)}
	e.wide = slices.ContainsFunc(insts, func(in mach.Inst) bool { return in.Op != mach.Label && in.Size >= 32 })
	var polls []mach.Inst
	for i := range insts {
		in := &insts[i]
		f.Pos = in.Pos
		switch in.Op {
		case mach.Move:
			e.move(in, flagsAwaited(insts[i+1:]))
		case mach.Poll:
			cold := f.YieldLabel(int(in.Args[0].Disp))
			e.emit(CMP, 8, mach.P(sp), mach.Operand{Kind: mach.Address, At: regG, Disp: mach.StackGuard})
			e.emit(mach.Branch, 0, mach.LabelOf(cold)).Cond = condLS
			e.emit(mach.Label, 0, mach.LabelOf(cold+1))
			polls = append(polls, *in)
		case mach.Return:
			e.leave(mach.Return)
		default:
			if !e.addInThree(in, insts[i+1:]) {
				e.keep(*in)
			}
		}
	}
	for _, in := range polls {
		f.Pos = in.Pos
		e.yield(int(in.Args[0].Disp))
	}
	return e.out
}

func (e *expander) emit(op mach.Op, size int, args ...mach.Operand) *mach.Inst {
	e.out = append(e.out, e.f.NewInst(op, size, args...))
	return &e.out[len(e.out)-1]
}

// keep appends in, with the changes to its operands that only AVX-512 has or needs.
func (e *expander) keep(in mach.Inst) {
	if !e.evex {
		e.out = append(e.out, in)
		return
	}
	in.Args = slices.Clone(in.Args) // a copied loop test shares them
	e.broadcastConstant(&in)
	e.inLowRegisters(in)
}

// flagsAwaited reports whether the flags may be read by what comes next.
func flagsAwaited(next []mach.Inst) bool {
	const window = 16 // more moves than one instruction can need
	for i := range next[:min(len(next), window)] {
		if op := next[i].Op; op != mach.Move {
			return op == mach.Branch || forms[op].props&conditional != 0
		}
	}
	return true
}

// leave emits op, which goes to Go code, where dirty upper halves would be slow.
func (e *expander) leave(op mach.Op) {
	if e.wide {
		e.emit(VZEROUPPER, 16)
	}
	e.emit(op, 0)
}

// addInThree turns a copy followed by an addition to it into one LEA.
func (e *expander) addInThree(in *mach.Inst, next []mach.Inst) bool {
	if in.Op != ADD && in.Op != ADDi || len(e.out) == 0 || flagsAwaited(next) {
		return false
	}
	prev, dst, y := &e.out[len(e.out)-1], in.Args[0], in.Args[2]
	if prev.Op != MOV || prev.Size < in.Size || prev.Args[0].At != dst.At || prev.Args[1].Kind != mach.Register ||
		y.InMemory() || y.Kind == mach.Register && y.At == dst.At {
		return false
	}
	sum := mach.Operand{Kind: mach.Address, At: prev.Args[1].At, Disp: y.Disp}
	if y.Kind == mach.Register {
		sum.IndexAt, sum.Scale = y.At, 1
	}
	*prev = e.f.NewInst(LEA, int(in.Size), dst, sum)
	return true
}

// The instructions that move a value of each size between memory and a register.
var (
	scalarLoads  = [...]mach.Op{1: MOVBZX, 2: MOVWZX, 4: MOV, 8: MOV}
	vectorLoads  = [...]mach.Op{2: VPBROADCASTW, 4: VMOVSS, 8: VMOVSD, 16: VMOVUPS, 32: VMOVUPS, 64: VMOVUPS}
	vectorStores = [...]mach.Op{2: VMOVSSst, 4: VMOVSSst, 8: VMOVSDst, 16: VMOVUPSst, 32: VMOVUPSst, 64: VMOVUPSst} // a spill slot has room to spare
)

func (e *expander) move(in *mach.Inst, keepFlags bool) {
	dst, src, size := in.Args[0], in.Args[1], int(in.Size)
	v := &e.f.Values[src.Reg]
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
		e.loadImm(dst, src.Disp, keepFlags)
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
// one. Only AVX-512 asks: there a constant would otherwise fill a cache line, or straddle two.
func (e *expander) period(o mach.Operand, n, size int) (mach.Operand, bool) {
	if !e.evex || o.Kind != mach.PoolEntry || n == 0 || n >= size {
		return o, false
	}
	data := e.f.Pool.Entries[o.ID][o.Disp:]
	if len(data) < size || data[n:size] != data[:size-n] {
		return o, false
	}
	return e.f.Pool.Add([]byte(data[:n])), true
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

func (e *expander) loadImm(dst mach.Operand, n int64, keepFlags bool) {
	switch {
	case n == 0 && !keepFlags:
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

// yield emits the cold path of a poll. The stack may move during the call, so
// pointers wait it out as offsets from roots that the runtime keeps right.
func (e *expander) yield(i int) {
	y, label := &e.f.Yields[i], e.f.YieldLabel(i)
	moves := func(insts []mach.Inst) {
		for i := range insts {
			e.move(&insts[i], false)
		}
	}
	rebase := func(op mach.Op) {
		for _, slot := range y.Pointers {
			moves([]mach.Inst{e.f.NewInst(mach.Move, 8, mach.P(ax), e.f.RootOf(slot.Reg))})
			e.emit(op, 8, slot, mach.P(ax))
		}
	}
	e.emit(mach.Label, 0, mach.LabelOf(label))
	moves(y.Save)
	rebase(SUBst)
	e.leave(mach.Poll)
	rebase(ADDst)
	moves(y.Restore)
	e.emit(mach.Jump, 0, mach.LabelOf(label+1))
}
