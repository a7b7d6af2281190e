package amd64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects addresses, loads and stores.

// base returns the operand at a pointer plus disp. If indexed, an index can be added to it.
func (s *selector) base(p ir.Value, disp int64, indexed bool) mach.Operand {
	const reach = 1 << 30 // leaves room for the frame's or the pool's own offset
	r := s.Reg(p)
	if disp < -reach || disp > reach {
		return mach.Mem(s.def(LEA, 8, mach.Mem(r, 0).Indexed(s.Int(disp), 1)), 0)
	}
	if o := s.F.Values[r].Home(); s.F.Values[r].AddressOf && disp >= 0 {
		o.Disp += disp
		if o.Kind == mach.Local && o.Disp < int64(s.F.Frame) ||
			o.Kind == mach.PoolEntry && !indexed && o.Disp < int64(len(s.F.Pool.Entry(o.ID))) {
			return o
		}
	}
	return mach.Mem(r, disp)
}

// offsetBy returns the operand at p + bytes + disp.
func (s *selector) offsetBy(p, bytes ir.Value, disp int64) mach.Operand {
	if c, ok := s.f.Int(bytes); ok {
		return s.base(p, disp+c, false)
	}
	index, scale := s.scaled(bytes)
	return s.base(p, disp, true).Indexed(s.Reg(index), scale)
}

func (s *selector) ptrAdd(n node) mach.Reg { return s.def(LEA, 8, s.offsetBy(n.x, n.y, 0)) }

// address returns the operand that the memory op v reads or writes.
func (s *selector) address(v ir.Value) mach.Operand {
	at := s.f.Address(v)
	if c, ok := s.f.Int(at.Index); ok && !s.f.Type(at.Index).IsVector() {
		disp := at.Offset + c*at.Scale
		if s.Pending(at.Buffer) == ir.PtrAdd {
			return s.offsetBy(s.f.Arg(at.Buffer, 0), s.f.Arg(at.Buffer, 1), disp)
		}
		return s.base(at.Buffer, disp, false)
	}
	scale := int64(8)
	for at.Scale%scale != 0 {
		scale /= 2
	}
	if scale != at.Scale && s.f.Type(at.Index).IsVector() {
		s.Reject(v)
	}
	return s.base(at.Buffer, at.Offset, true).Indexed(s.times(s.Reg(at.Index), at.Scale/scale, 8), int(scale))
}

func (s *selector) load(n node) mach.Reg {
	mask := n.Args[ir.ArgMask]
	switch {
	case s.f.Type(n.Args[ir.ArgIndex]).IsVector():
		return s.gather(n)
	case s.f.Type(mask).IsVector() && s.evex:
		return s.def(masked(maskedMoves[n.Type.Elem.Size()]), opSize(n.Type), s.address(n.v), s.laneMask(mask, n.Type))
	case s.f.Type(mask).IsVector():
		op := bySize(0, 0, VPMASKMOVD, VPMASKMOVQ)[n.Type.AsInt().Elem]
		if op == 0 {
			return s.Reject(n.v)
		}
		return s.def(op, opSize(n.Type), mach.R(s.exactMask(mask, n.Type)), s.address(n.v))
	case s.tables[n.v] != 0:
		r := s.def(VBROADCASTI128, s.tables[n.v], s.address(n.v))
		s.facts(r).repeated = uint8(s.tables[n.v])
		return r
	}
	return s.loadAs(n.Type, s.address(n.v))
}

func (s *selector) loadAs(t ir.Type, from mach.Operand) mach.Reg {
	op, size := inUnit(VMOVDQU, t.Elem.IsFloat()), t.Size()
	switch {
	case isel.Class(t) == mach.Scalar:
		op = scalarLoads[size]
	case size < 16:
		op = vectorLoads[size]
	}
	return s.def(op, opSize(t), from)
}

// exactMask returns the mask of an access to a t, with the lanes beyond a short t off.
func (s *selector) exactMask(mask ir.Value, t ir.Type) mach.Reg {
	lanes := s.Vector(ir.I64, opSize(t), ir.I64.Ones())
	if t.Size() < 16 {
		lanes = s.Vector(ir.I64, 16, ir.I64.Ones(), 0)
	}
	switch {
	case !s.f.Type(mask).IsVector():
		return lanes
	case t.Size() < 16:
		return s.def(VPAND, 16, s.reg(mask), mach.R(lanes))
	}
	return s.Reg(mask)
}

// gathers is indexed by the elements of the index and of the data.
var gathers = [...]byElem{ir.I32: bySize(0, 0, VPGATHERDD, VPGATHERDQ), ir.I64: bySize(0, 0, VPGATHERQD, VPGATHERQQ)}

func (s *selector) gather(n node) mach.Reg {
	if s.evex {
		return s.gatherUnderMask(n)
	}
	index := s.f.Type(n.Args[ir.ArgIndex])
	op := gathers[index.Elem][n.Type.AsInt().Elem]
	if op == 0 {
		return s.Reject(n.v)
	}
	mask, from := s.exactMask(n.Args[ir.ArgMask], n.Type), s.address(n.v)
	return s.def(op, max(opSize(n.Type), index.Size()), s.zero(opSize(n.Type)), from, mach.R(s.NewReg(n.Type)), mach.R(mask))
}

func (s *selector) store(n node) mach.Reg {
	x, mask := n.Args[ir.ArgValue], n.Args[ir.ArgMask]
	t := s.f.Type(x)
	size := t.Size()
	for s.Pending(x) == ir.Bitcast && !s.f.Type(mask).IsVector() {
		x = s.f.Arg(x, 0)
	}
	switch {
	case s.f.Type(n.Args[ir.ArgIndex]).IsVector():
		s.scatter(n)
	case s.f.Type(mask).IsVector() && s.evex:
		s.F.Emit(masked(maskedStores[t.Elem.Size()]), opSize(t), s.address(n.v), s.reg(x), s.laneMask(mask, t))
	case s.f.Type(mask).IsVector():
		if op := bySize(0, 0, VPMASKMOVDst, VPMASKMOVQst)[t.AsInt().Elem]; op == 0 {
			s.Reject(n.v)
		} else {
			s.F.Emit(op, opSize(t), s.address(n.v), mach.R(s.exactMask(mask, t)), s.reg(x))
		}
	case s.Pending(x) == ir.Extract:
		block, k := s.blockWith(s.f.Arg(x, 0), int(s.f.At(x).Imm))
		if k == 0 && size >= 4 {
			s.Store(s.address(n.v), block, size)
		} else {
			s.F.Emit(laneStores[size], 16, s.address(n.v), mach.R(block), mach.Imm(int64(k)))
		}
	case s.addInMemory(n.v, x):
	case size >= 16:
		s.F.Emit(inUnit(VMOVDQUst, s.f.Type(x).Elem.IsFloat()), size, s.address(n.v), s.reg(x))
	default:
		s.Store(s.address(n.v), s.Reg(x), size)
	}
	return 0
}

// addInMemory selects a store of sum, if that adds to what was at the same address.
func (s *selector) addInMemory(store, sum ir.Value) bool {
	if s.Pending(sum) != ir.Add || s.f.Type(sum).IsVector() {
		return false
	}
	for i := range 2 {
		old, x := s.f.Arg(sum, i), s.f.Arg(sum, 1-i)
		if s.Pending(old) != ir.Load || s.f.Address(old) != s.f.Address(store) {
			continue
		}
		if c, ok := s.imm32(x); ok {
			s.F.Emit(ADDsti, s.f.Type(sum).Size(), s.address(store), mach.Imm(c))
		} else {
			s.F.Emit(ADDst, s.f.Type(sum).Size(), s.address(store), s.reg(x))
		}
		return true
	}
	return false
}

// Store implements isel.Target.
func (s *selector) Store(to mach.Operand, x mach.Reg, size int) {
	v := &s.F.Values[x]
	c := ir.Int(8 * min(size, 8)).Signed(uint64(v.Home().Disp))
	switch {
	case v.Class == mach.Vector && size == 2:
		s.F.Emit(VPEXTRWst, 16, to, mach.R(x), mach.Imm(0))
	case v.Class == mach.Vector:
		s.F.Emit(vectorStores[size], max(size, 16), to, mach.R(x))
	case v.HomeKind == mach.Immediate && fits32(c):
		s.F.Emit(MOVsti, size, to, mach.Imm(c))
	default:
		s.F.Emit(MOVst, size, to, mach.R(x))
	}
}
