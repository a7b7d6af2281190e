package irrun

import (
	"encoding/binary"
	"runtime"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/qemu"
)

func isEmulated(t *backend.Tier) bool {
	return t.GOARCH == "arm64" && runtime.GOARCH != "arm64" && qemu.Missing() == nil
}

// runInGuest is run, for arm64 code on another machine. Only the code itself is emulated.
func (b build) runInGuest(c Call, atEnd bool) (Outcome, error) {
	slots := b.code.Layout()
	call := qemu.Call{Code: b.code.Code(), Frame: b.code.Frame(), Layout: slots, AtEnd: atEnd}
	var l layout
	for i, buffer := range c.Buffers {
		l.bytes, l.bases = append(l.bytes, make([]byte, buffer.size())), append(l.bases, Pointer(i, 0))
		call.HoldsPointers = append(call.HoldsPointers, buffer.Elem == ir.Ptr)
	}
	l.fill(c.Buffers)
	call.Buffers, call.Block = l.bytes, make([]byte, slots.Size)
	for i, slot := range slots.Params {
		copy(call.Block[slot.Offset:][:slot.Size], binary.LittleEndian.AppendUint64(nil, c.Args[i][0]))
	}
	after, err := call.Run()
	if err != nil {
		return Outcome{}, err
	}
	get := func(slot mach.Slot) ir.Bits {
		var word [8]byte
		copy(word[:], after.Block[slot.Offset:][:slot.Size])
		return binary.LittleEndian.Uint64(word[:])
	}
	if t := slots.Traps; len(t) > 0 && get(t[0]) != 0 {
		return Outcome{Trap: interp.Trap{Code: int64(get(t[0])), X: int64(get(t[1])), Y: int64(get(t[2]))}}, nil
	}
	l.bytes = after.Buffers
	out := Outcome{Buffers: l.contents(c.Buffers)}
	for _, slot := range slots.Results {
		out.Results = append(out.Results, []ir.Bits{get(slot)})
	}
	return out, nil
}
