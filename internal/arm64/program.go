package arm64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/regalloc"
	"github.com/weftsimd/weft/internal/reuse"
)

// A Program is a compiled function.
type Program struct {
	regalloc.Stats
	f *mach.Func
	// insts holds only rows of the form table, addressOf, labels and jumps, a Poll where the
	// runtime is called, and Return. Memory operands are addresses and argument slots.
	insts []mach.Inst
	room  *mach.Listing // holds them
}

var spareListings reuse.Pool[mach.Listing]

// loopAlign is the alignment of a hot loop's first instruction.
const loopAlign = 16

// Compile translates f, which must be legal for target.NEON.
func Compile(f *ir.Func, opt regalloc.Options) (*Program, error) {
	m, err := selectInstructions(f)
	if err != nil {
		return nil, err
	}
	p := &Program{f: m, room: spareListings.Get()}
	if p.Stats, err = regalloc.Run(m, &neon, opt); err != nil {
		return nil, err
	}
	m.Linearize(loopAlign)
	p.insts = expand(m, p.room)
	return p, nil
}

// Layout returns the layout of the function's arguments and results.
func (p *Program) Layout() mach.Layout { return p.f.Layout() }

// Frame returns the bytes of stack that the function needs for buffers and spills.
func (p *Program) Frame() int { return int(p.f.Frame) }

// Discard gives p's memory to a later compilation. Only what its methods have returned may be used again.
func (p *Program) Discard() {
	p.f.Discard()
	spareListings.Put(p.room)
}
