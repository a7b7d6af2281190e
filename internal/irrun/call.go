// Package irrun runs a function in every way that tests need, on one description of its arguments:
// in the interpreter as written, again after each pass, and as machine code between guard pages.
package irrun

import (
	"fmt"
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
)

// A Call is the input of one run, which does not change it.
type Call struct {
	Args    [][]ir.Bits // the lanes of each argument; see Pointer
	Buffers []Buffer
}

// A Buffer is an object in memory. Its elements may be pointers.
type Buffer struct {
	Elem  ir.Elem
	Lanes []ir.Bits
}

// Pointer returns what stands in a Call for a pointer that many bytes into a buffer. Zero is nil.
func Pointer(buffer, offset int) ir.Bits { return ir.Bits(buffer+1)<<32 | ir.Bits(offset) }

// Pointee undoes Pointer. For nil the buffer is -1.
func Pointee(p ir.Bits) (buffer, offset int) { return int(p>>32) - 1, int(uint32(p)) }

func (b Buffer) size() int { return len(b.Lanes) * b.Elem.Size() }

// An Outcome is what a run did. After a trap, nothing else in it means anything.
type Outcome struct {
	Results [][]ir.Bits
	Buffers []Buffer
	Trap    interp.Trap // zero if there was none
	stored  [][]bool    // for each byte of each buffer; only the interpreter knows
}

// A layout is the buffers of a call, placed in memory.
type layout struct {
	bytes [][]byte
	bases []ir.Bits
}

func (l layout) address(p ir.Bits) ir.Bits {
	if buffer, offset := Pointee(p); buffer >= 0 {
		return l.bases[buffer] + ir.Bits(offset)
	}
	return 0
}

func (l layout) fill(buffers []Buffer) {
	for i, b := range buffers {
		size := b.Elem.Size()
		for k, x := range b.Lanes {
			if b.Elem == ir.Ptr {
				x = l.address(x)
			}
			for j := range size {
				l.bytes[i][k*size+j] = byte(x >> (8 * j))
			}
		}
	}
}

// contents returns what the buffers hold now. Those of pointers cannot be stored to.
func (l layout) contents(buffers []Buffer) []Buffer {
	now := slices.Clone(buffers)
	for i, b := range buffers {
		if size := b.Elem.Size(); b.Elem != ir.Ptr {
			now[i].Lanes = make([]ir.Bits, len(b.Lanes))
			for j, x := range l.bytes[i] {
				now[i].Lanes[j/size] |= ir.Bits(x) << (j % size * 8)
			}
		}
	}
	return now
}

// maxSteps stops a function that a faulty pass has made endless.
const maxSteps = 20_000_000

// Interpret runs f as it is. A trap is an outcome, not an error.
func Interpret(f *ir.Func, c Call) (Outcome, error) {
	var (
		memory interp.Memory
		l      layout
		out    Outcome
	)
	for _, b := range c.Buffers {
		bytes := make([]byte, b.size())
		l.bytes, l.bases = append(l.bytes, bytes), append(l.bases, memory.Add(bytes))
		out.stored = append(out.stored, make([]bool, len(bytes)))
	}
	l.fill(c.Buffers)
	memory.OnStore = func(address ir.Bits, size int) {
		for i, base := range l.bases {
			if offset := address - base; offset < ir.Bits(len(l.bytes[i])) {
				for j := range size {
					out.stored[i][int(offset)+j] = true
				}
			}
		}
	}
	args := slices.Clone(c.Args)
	for i, p := range f.Params[:min(len(f.Params), len(args))] {
		if f.Type(p).Elem == ir.Ptr {
			args[i] = []ir.Bits{l.address(args[i][0])}
		}
	}
	results, err := interp.Run(f, &memory, maxSteps, args...)
	if trap, ok := err.(interp.Trap); ok {
		return Outcome{Trap: trap}, nil
	}
	out.Results, out.Buffers = results, l.contents(c.Buffers)
	return out, err
}

// Compare reports the first way in which got, an outcome of f, is not want. All NaNs are alike.
// Lanes may meet their traps in any order, so if f has a loop in lanes only the codes are compared.
func Compare(f *ir.Func, got, want Outcome) error {
	if got.Trap.Code != want.Trap.Code || got.Trap != want.Trap && !hasLanesLoop(f) {
		return fmt.Errorf("got %s, want %s", describe(got.Trap), describe(want.Trap))
	}
	if want.Trap.Code != 0 {
		return nil
	}
	for i, t := range f.Results {
		if err := compareLanes(t.Elem, got.Results[i], want.Results[i]); err != nil {
			return fmt.Errorf("result %d%w", i, err)
		}
	}
	for i, b := range want.Buffers {
		if err := compareLanes(b.Elem, got.Buffers[i].Lanes, b.Lanes); err != nil {
			return fmt.Errorf("buffer %d%w", i, err)
		}
	}
	for i := range min(len(got.stored), len(want.stored)) {
		for j, stored := range got.stored[i] {
			if stored && !want.stored[i][j] {
				return fmt.Errorf("byte %d of buffer %d is stored to, and should be left alone", j, i)
			}
		}
	}
	return nil
}

func describe(t interp.Trap) string {
	if t.Code == 0 {
		return "no trap"
	}
	return t.Error()
}

func hasLanesLoop(f *ir.Func) bool {
	for v := range f.All(f.Body...) {
		if f.At(v).Flags&ir.InLanes != 0 {
			return true
		}
	}
	return false
}

func compareLanes(e ir.Elem, got, want []ir.Bits) error {
	if len(got) != len(want) {
		return fmt.Errorf(" has %d elements, want %d", len(got), len(want))
	}
	for k, w := range want {
		if g := got[k]; g != w && !(e.IsFloat() && math.IsNaN(e.Float(g)) && math.IsNaN(e.Float(w))) {
			return fmt.Errorf("[%d] is %s, want %s", k, e.Format(g), e.Format(w))
		}
	}
	return nil
}
