package interp

import (
	"fmt"

	"github.com/weftsimd/weft/internal/ir"
)

// Memory is a set of objects at made-up addresses. Any access that is not wholly inside one is an
// error, which makes the interpreter stricter than a guard page. The zero Memory is empty.
type Memory struct {
	// OnStore, if set, is told of each element that is written.
	OnStore func(address ir.Bits, size int)

	// Host, if set, has the addresses from HostBase up. Attempts cannot undo its stores.
	Host Host

	objects [][]byte
}

// A Host lends a function memory of its own, and may stop it.
type Host interface {
	Load(address ir.Bits, e ir.Elem) ir.Bits
	Store(address ir.Bits, e ir.Elem, x ir.Bits)
	// Poll is called every pollSteps instructions. If it returns false, Run gives ErrTooLong.
	Poll() bool
}

// HostBase is the first address that belongs to a Host.
const HostBase = 1 << 62

const pollSteps = 1 << 12

// objectShift puts objects so far apart that no plausible index gets from one to the next.
const objectShift = 40

// Add makes bytes an object, without copying them, and returns its address.
func (m *Memory) Add(bytes []byte) ir.Bits {
	m.objects = append(m.objects, bytes)
	return ir.Bits(len(m.objects)) << objectShift
}

func (m *Memory) at(address ir.Bits, size int) ([]byte, error) {
	object, offset := address>>objectShift-1, address&(1<<objectShift-1)
	if object >= ir.Bits(len(m.objects)) || offset+ir.Bits(size) > ir.Bits(len(m.objects[object])) {
		return nil, fmt.Errorf("%d bytes at %#x are out of bounds", size, address)
	}
	return m.objects[object][offset:][:size], nil
}

func decode(bytes []byte) (x ir.Bits) {
	for i, b := range bytes {
		x |= ir.Bits(b) << (8 * i)
	}
	return x
}

func encode(bytes []byte, x ir.Bits) {
	for i := range bytes {
		bytes[i] = byte(x >> (8 * i))
	}
}

// access runs a memory op.
func (m *machine) access(v ir.Value) error {
	f := m.f
	at, t, op := f.Address(v), f.Accessed(v), f.Op(v)
	index, mask := m.values[at.Index], m.values[f.Arg(v, ir.ArgMask)]
	base, size := m.scalar(at.Buffer)+ir.Bits(at.Offset), t.Elem.Size()
	if op == ir.Load {
		m.values[v] = make([]ir.Bits, t.Lanes())
	}
	promised := op == ir.Load && m.scalar(f.Arg(v, ir.ArgSafe)) != 0
	next := 0 // the element that a packed store writes next
	for k := range t.Lanes() {
		on := mask[k%len(mask)] != 0
		if !on && !promised {
			continue
		}
		address := base + ir.Bits(f.Type(at.Index).Elem.Signed(index[k%len(index)])*at.Scale)
		if op == ir.StorePacked {
			address += ir.Bits(next * size)
			next++
		} else if len(index) == 1 {
			address += ir.Bits(k * size)
		}
		if host := m.memory.Host; host != nil && address >= HostBase {
			if op.IsStore() {
				host.Store(address, t.Elem, m.values[f.Arg(v, ir.ArgValue)][k])
			} else if on {
				m.values[v][k] = host.Load(address, t.Elem)
			}
			continue
		}
		bytes, err := m.memory.at(address, size)
		switch {
		case err != nil:
			return err
		case op.IsStore():
			m.store(address, bytes, m.values[f.Arg(v, ir.ArgValue)][k])
		case on:
			m.values[v][k] = decode(bytes)
		}
	}
	return nil
}

func (m *machine) store(address ir.Bits, bytes []byte, x ir.Bits) {
	if m.attempts > 0 {
		m.journal = append(m.journal, overwritten{bytes, decode(bytes)})
	}
	if m.memory.OnStore != nil {
		m.memory.OnStore(address, len(bytes))
	}
	encode(bytes, x)
}

// An overwritten is what an Attempt needs to undo a store.
type overwritten struct {
	bytes []byte
	old   ir.Bits
}
