package amd64

import (
	"bytes"
	"math"

	"github.com/weftsimd/weft/internal/mach"
)

// The instructions that move a value of each size between memory and a register. A spill slot has room to spare.
var (
	scalarLoads  = [...]mach.Op{1: MOVBZX, 2: MOVWZX, 4: MOV, 8: MOV}
	vectorLoads  = [...]mach.Op{2: VPBROADCASTW, 4: VMOVSS, 8: VMOVSD, 16: VMOVUPS, 32: VMOVUPS, 64: VMOVUPS}
	vectorStores = [...]mach.Op{2: VMOVSSst, 4: VMOVSSst, 8: VMOVSDst, 16: VMOVUPSst, 32: VMOVUPSst, 64: VMOVUPSst}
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
	for i := range f.args {
		if in.Args[i].Kind != mach.PoolEntry {
			continue
		}
		if short, ok := e.period(in.Args[i], int(f.enc.evex.spread), int(f.args[i].width.bytes(in.Size))); ok {
			in.Args[i] = broadcast(short)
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
