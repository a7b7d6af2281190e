package amd64

import (
	"encoding/binary"

	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
)

// How machine code goes back to the trampoline: AX is zero, or where to resume.
const (
	returnCode = "\x31\xC0\xC3"                     // XORL AX, AX; RET
	yieldCode  = "\x48\x8D\x05\x01\x00\x00\x00\xC3" // LEAQ 1(RIP), AX; RET
)

// A coder encodes once all that has a known length, with marks where the rest goes.
type coder struct {
	encoder
	marks []mark
	image mach.Image
}

func (c *coder) add(in *mach.Inst) {
	if in.Op >= mach.FirstOp {
		c.inst(in)
		return
	}
	switch in.Op {
	case mach.Label, mach.Jump, mach.Branch:
		c.marks = append(c.marks, mark{op: in.Op, align: in.Size, cond: in.Cond, label: in.Args[0].ID, at: int32(len(c.buf))})
	case mach.Return:
		c.buf = append(c.buf, returnCode...)
	case mach.Poll:
		c.buf = append(c.buf, yieldCode...)
	}
}

func (p *Program) encode() []byte {
	// Room that is never touched costs nothing, so it is generous.
	const longLength = 12
	f, h, insts := p.f, p.f.Heap, 16+len(p.f.Values)+p.Spills+p.Reloads+8*len(p.f.Yields)
	c := &coder{marks: reuse.Room[mark](h, 2*len(f.Blocks)+4*len(f.Yields))}
	c.buf, c.refs = reuse.Room[byte](h, longLength*insts), reuse.Room[poolRef](h, insts)
	c.slots, c.aligned, c.onlyVEX = f.Slots, alignsFrame(f), !p.evex
	p.expand(c.add)
	c.image.Reset(f)
	return c.link()
}

// link places the marks and then the constants, and returns the whole.
func (c *coder) link() []byte {
	e, labels, entries := c.encoder, c.image.Labels, c.image.Entries
	c.image.Size = int32(len(e.buf)) + relax(c.marks, labels)
	for _, r := range e.refs {
		c.image.Include(r.entry)
	}
	code := make([]byte, 0, c.image.Size)
	var done int32
	copyTo := func(end int32) {
		for shift := int32(len(code)) - done; len(e.refs) > 0 && e.refs[0].at < end; e.refs = e.refs[1:] {
			r := e.refs[0]
			disp := int32(binary.LittleEndian.Uint32(e.buf[r.at:])) + entries[r.entry] - (r.end + shift)
			binary.LittleEndian.PutUint32(e.buf[r.at:], uint32(disp))
		}
		code, done = append(code, e.buf[done:end]...), end
	}
	for _, m := range c.marks {
		copyTo(m.at)
		code = m.append(code, labels)
	}
	copyTo(int32(len(e.buf)))
	return c.image.Finish(code)
}

// A mark is a label or a jump, whose length depends on where things land.
type mark struct {
	op    mach.Op
	align uint8
	cond  mach.Cond
	label int32
	at    int32 // its place among the bytes of known length
	end   int32 // the address after it
	long  bool
}

// relax places the labels, and returns the bytes that the marks take. Jumps start
// short and only grow, so it ends; after a few rounds it lengthens all that are left.
func relax(marks []mark, labels []int32) (extra int32) {
	const maxRounds = 8
	for round, grew := 0, true; grew; round++ {
		extra, grew = 0, false
		for i := range marks {
			m := &marks[i]
			extra += m.length(m.at + extra)
			if m.end = m.at + extra; m.op == mach.Label {
				labels[m.label] = m.end
			}
		}
		for i := range marks {
			m := &marks[i]
			if m.op != mach.Label && !m.long && (round == maxRounds || !fits8(int64(labels[m.label]-m.end))) {
				m.long, grew = true, true
			}
		}
	}
	return extra
}

func (m *mark) length(address int32) int32 {
	switch {
	case m.op == mach.Label:
		return -address & (max(int32(m.align), 1) - 1)
	case !m.long:
		return 2
	case m.op == mach.Jump:
		return 5
	}
	return 6
}

// nops holds the recommended instruction of each length that does nothing.
var nops = [...]string{
	1: "\x90",
	2: "\x66\x90",
	3: "\x0F\x1F\x00",
	4: "\x0F\x1F\x40\x00",
	5: "\x0F\x1F\x44\x00\x00",
	6: "\x66\x0F\x1F\x44\x00\x00",
	7: "\x0F\x1F\x80\x00\x00\x00\x00",
	8: "\x0F\x1F\x84\x00\x00\x00\x00\x00",
	9: "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

func (m *mark) append(code []byte, labels []int32) []byte {
	disp, cond := labels[m.label]-m.end, byte(m.cond)
	switch {
	case m.op == mach.Label:
		for len(code) < int(m.end) {
			code = append(code, nops[min(int(m.end)-len(code), len(nops)-1)]...)
		}
		return code
	case m.op == mach.Jump && m.long:
		return binary.LittleEndian.AppendUint32(append(code, 0xE9), uint32(disp))
	case m.op == mach.Jump:
		return append(code, 0xEB, byte(disp))
	case m.long:
		return binary.LittleEndian.AppendUint32(append(code, 0x0F, 0x80+cond), uint32(disp))
	}
	return append(code, 0x70+cond, byte(disp))
}
