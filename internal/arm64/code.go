package arm64

import (
	"encoding/binary"

	"github.com/weftsimd/weft/internal/mach"
)

// The instructions that only machine code spells out.
const (
	wordB      = 0x14000000
	wordBCond  = 0x54000000
	wordCBZ    = 0x34000000
	wordADRP   = 0x90000000
	wordNOP    = 0xD503201F
	wordRET    = 0xD65F03C0
	wordDone   = 0xAA1F03E0 // mov x0, xzr
	wordResume = 0x10000040 // adr x0, .+8
)

// branchReach is how many instructions a conditional branch can skip.
const branchReach = 1 << 18

// Code returns the function as machine code for package jit, followed by its constants. It runs at
// any address that is a multiple of 4096. It returns in R0 zero, or where to resume after a yield.
func (p *Program) Code() []byte {
	c := coder{f: p.f, words: make([]uint32, 0, len(p.insts)+len(p.insts)/8)}
	c.Reset(p.f)
	// No length depends on an address, so one pass places everything and the next encodes it.
	if c.pass(p.insts); len(c.words) >= branchReach {
		c.far = true
		c.pass(p.insts)
	}
	c.Size = int32(4 * len(c.words))
	for _, in := range p.insts {
		if in.Op == addressOf {
			c.Include(in.Args[1].ID)
		}
	}
	c.pass(p.insts)
	code := make([]byte, 0, c.Size)
	for _, word := range c.words {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return c.Finish(code)
}

type coder struct {
	mach.Image
	f     *mach.Func
	words []uint32
	far   bool // each conditional branch is its opposite, around a jump
}

func (c *coder) pass(insts []mach.Inst) {
	c.words = c.words[:0]
	for i := range insts {
		switch in := &insts[i]; in.Op {
		case mach.Label:
			for in.Size != 0 && 4*len(c.words)%int(in.Size) != 0 {
				c.add(wordNOP)
			}
			c.Labels[in.Args[0].ID] = int32(4 * len(c.words))
		case mach.Jump:
			c.jump(in)
		case mach.Branch, branchIfZero:
			if !c.far {
				c.add(branch(in, in.Cond) | c.distance(in)&(2*branchReach-1)<<5)
				break
			}
			c.add(branch(in, in.Cond.Not()) | 2<<5)
			c.jump(in)
		case mach.Return:
			c.add(wordDone, wordRET)
		case mach.Poll:
			c.add(wordResume, wordRET)
		case addressOf:
			dst, to := in.Args[0], int(c.Entries[in.Args[1].ID])
			pages := uint32(to>>12 - len(c.words)>>10)
			c.add(wordADRP|pages&3<<29|pages>>2<<5|uint32(dst.At),
				encode(&mach.Inst{Op: ADDi, Size: 8, Args: []mach.Operand{dst, dst, mach.Imm(int64(to & 0xfff))}}))
		default:
			c.inst(in)
		}
	}
}

func (c *coder) add(words ...uint32) { c.words = append(c.words, words...) }

func (c *coder) distance(in *mach.Inst) uint32 {
	return uint32(int(c.Labels[in.Args[0].ID]/4) - len(c.words))
}

func (c *coder) jump(in *mach.Inst) { c.add(wordB | c.distance(in)&(1<<26-1)) }

func branch(in *mach.Inst, cond mach.Cond) uint32 {
	if in.Op == mach.Branch {
		return wordBCond | uint32(cond)
	}
	return wordCBZ | words.encode(int(in.Size)) | uint32(cond)<<24 | uint32(in.Args[1].At)
}

func (c *coder) inst(in *mach.Inst) {
	if len(in.Args) < 2 || in.Args[1].Kind != mach.Arg {
		c.add(encode(in))
		return
	}
	e := expander{Listing: new(mach.Listing)}
	e.access(in.Op, int(in.Size), in.Args[0], at(regArgs, int64(c.f.Slots[in.Args[1].ID].Offset)))
	for i := range e.Insts {
		c.add(encode(&e.Insts[i]))
	}
}
