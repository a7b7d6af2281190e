package arm64

import "github.com/weftsimd/weft/internal/ir"

// The accesses to all the fields of a vector of records are one instruction, LD2 to LD4 or ST2 to ST4.
// The first load emits it for the others, and the last store does.

// fields holds the registers that one instruction has loaded, or is going to store.
type fields [maxFields]operand

// A recordsKey says which records an access to a field reaches.
type recordsKey struct {
	stretch
	buffer ir.Value
	offset int64
	t      ir.Type
	count  int
}

// fieldOf returns which field n accesses, and of which records.
func (s *selector) fieldOf(n node) (field int, key recordsKey, ok bool) {
	field, count, ok := s.f.Field(n.v)
	t := s.f.Accessed(n.v)
	return field, recordsKey{s.here(), n.x, n.Imm, t, count}, ok && count <= maxFields && t.Size() >= vectorBytes/2
}

func (s *selector) loadField(n node) operand {
	field, key, ok := s.fieldOf(n)
	if !ok {
		return s.reject(n)
	}
	regs, isLoaded := s.loaded[key]
	if !isLoaded {
		for i := range key.count {
			regs[i] = s.newReg(vec)
		}
		s.moveRecords(n, key, regs)
		s.loaded[key] = regs
	}
	return regs[field]
}

// storeField waits for the last field.
func (s *selector) storeField(n node) operand {
	field, key, ok := s.fieldOf(n)
	if field == 0 {
		s.storing = key
	}
	if !ok || s.storing != key {
		return s.reject(n)
	}
	if s.stored[field] = s.reg(n.Args[ir.ArgValue]); field == key.count-1 {
		s.moveRecords(n, key, s.stored)
		clear(s.loaded)
	}
	return operand{}
}

func (s *selector) moveRecords(n node, key recordsKey, regs fields) {
	list := append(regs[:key.count], s.baseAddress(n.v))
	in := s.F.Emit(recordOp(n.Op == ir.Store, key.count, s.nextBank), key.t.Elem.Size(), list...)
	if s.nextBank = (s.nextBank + 1) % banks; key.t.Size() == vectorBytes {
		in.Cond = upper
	}
}
