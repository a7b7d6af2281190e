package tgsi

import (
	"strings"
	"unicode"
)

// This file parses the operands of an instruction.

func (p *parser) textureOperands(in *instruction) {
	if !p.accept(",") {
		p.unexpected("a comma and the texture's target, such as 2D")
	}
	pos, name := p.word("the texture's target, such as 2D")
	var ok bool
	if in.target, ok = targets[name]; !ok {
		refuse(pos, "%s textures are not supported, only 1D, 2D and RECT", name)
	}
	if in.name == "TG4" && in.target.Axes == 1 {
		refuse(pos, "TG4 needs a texture with two dimensions")
	}
	if p.accept(",") {
		in.offsets = new(operand)
		p.source(in.offsets, false)
	}
}

func (p *parser) destination(o *operand) {
	pos := p.pos
	at, letters := p.register(o)
	if !fileKinds[o.file.kind].writable {
		refuse(pos, "%s registers cannot be written", fileKinds[o.file.kind].name)
	}
	if o.mask = allChannels; letters != "" {
		o.mask = p.writeMask(at, letters)
	}
}

func (p *parser) source(o *operand, sampler bool) {
	o.negate = p.accept("-")
	o.abs = p.accept("|")
	pos := p.pos
	_, letters := p.register(o)
	switch kind := o.file.kind; {
	case sampler && kind != samplers:
		refuse(pos, "expected a sampler, such as SAMP[0]")
	case !sampler && (kind == samplers || kind == views):
		refuse(pos, "a %s register has no value", o.file.name())
	}
	if o.swizzle = swizzleOf(letters); o.abs {
		p.expect("|")
	}
}

// letters reads one to four channels.
func (p *parser) letters() (place, string) {
	notChannel := func(r rune) bool { return r > unicode.MaxASCII || !isChannel(byte(r)) }
	if p.token == "" || len(p.token) > channels || strings.ContainsFunc(p.token, notChannel) {
		p.unexpected("one to four of the letters x, y, z and w")
	}
	pos := p.pos
	return pos, p.next()
}

// channelOf numbers x, y, z and w, in either case.
func channelOf(letter byte) uint8 { return (letter - 'X') % channels }

// swizzleOf repeats the last letter to make four. With none, each channel is itself.
func swizzleOf(letters string) (swizzle [channels]uint8) {
	if letters == "" {
		return [channels]uint8{0, 1, 2, 3}
	}
	for c := range swizzle {
		swizzle[c] = channelOf(letters[min(c, len(letters)-1)])
	}
	return swizzle
}

func (p *parser) writeMask(pos place, letters string) (m mask) {
	for i := range len(letters) {
		c := channelOf(letters[i])
		if m>>c != 0 {
			refuse(pos, "a write mask names its channels once each, in the order xyzw")
		}
		m |= 1 << c
	}
	return m
}

// register reads which register an operand is, and returns the channels that follow it, if any, with their place.
func (p *parser) register(o *operand) (place, string) {
	pos := p.pos
	o.file = &p.files[p.fileKind()]
	if n, letters, ok := p.subscripted(); ok {
		o.number = n
		p.use(pos, o.file, n)
		return place{p.after.line, p.after.col - int32(len(letters))}, letters
	}
	p.next()
	if p.index(o); o.file.kind == constants && p.token == "[" {
		buffer := *o
		o.indirect = nil
		if p.index(o); buffer.indirect == nil {
			o.file = p.buffer(pos, int(buffer.number))
		} else {
			o.indirect = &indirection{address: o.address(), buffer: new(buffer)}
		}
	}
	f := o.file
	var array *bank
	if p.accept("(") {
		pos := p.pos
		id := p.number()
		if array = f.arrays[id]; array == nil && id != 0 && f.kind == temporaries {
			refuse(pos, "%s has no ARRAY(%d)", f.name(), id)
		}
		p.expect(")")
	}
	switch {
	case o.indirect == nil:
		p.use(pos, f, o.number)
	case o.indirect.buffer != nil:
	case !fileKinds[f.kind].indexable:
		refuse(pos, "%s registers cannot be chosen by an address", f.name())
	case len(f.registers) == 0:
		refuse(pos, "no %s register is declared", f.name())
	case f.kind == temporaries && array != nil:
		o.indirect.array, array.indexed = array, pos
	case fileKinds[f.kind].writable:
		f.whole = &bank{file: f, indexed: pos}
	}
	if p.accept(".") {
		return p.letters()
	}
	return pos, ""
}

// use makes sure that a register has been declared and, unless it is a constant, has slots.
func (p *parser) use(pos place, f *file, number int32) {
	if int(number) >= len(f.registers) || f.registers[number] == nil {
		refuse(pos, "%s[%d] is not declared", f.name(), number)
	}
	if r := f.registers[number]; r.slot == 0 && fileKinds[f.kind].writable {
		r.slot = 1 + p.slots
		p.slots += channels
	}
}

// index reads [N], or [REGISTER.c] with or without a number to add.
func (p *parser) index(o *operand) {
	p.expect("[")
	if p.atNumber() {
		o.number = int32(p.number())
		p.expect("]")
		return
	}
	if p.token != "ADDR" && p.token != "TEMP" {
		p.unexpected("a number, or an address such as ADDR[0].x")
	}
	pos, a := p.pos, &operand{file: &p.files[p.fileKind()]}
	p.next()
	p.expect("[")
	a.number = int32(p.number())
	p.use(pos, a.file, a.number)
	if p.expect("]"); p.accept(".") {
		_, letters := p.letters()
		a.swizzle = swizzleOf(letters)
	}
	if o.number = 0; p.accept("-") {
		o.number = int32(-p.number())
	} else if p.accept("+") {
		o.number = int32(p.number())
	}
	p.expect("]")
	o.indirect = &indirection{address: a}
}
