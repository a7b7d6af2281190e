package tgsi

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
	p.register(o)
	if !fileKinds[o.file.kind].writable {
		refuse(o.pos, "%s registers cannot be written", fileKinds[o.file.kind].name)
	}
	if o.mask = allChannels; p.accept(".") {
		o.mask = p.writeMask()
	}
}

func (p *parser) source(o *operand, sampler bool) {
	o.negate = p.accept("-")
	o.abs = p.accept("|")
	p.register(o)
	switch kind := o.file.kind; {
	case sampler && kind != samplers:
		refuse(o.pos, "expected a sampler, such as SAMP[0]")
	case !sampler && (kind == samplers || kind == views):
		refuse(o.pos, "a %s register has no value", o.file.name)
	}
	if o.swizzle = [channels]uint8{0, 1, 2, 3}; p.accept(".") {
		o.swizzle, _ = p.letters()
	}
	if o.abs {
		p.expect("|")
	}
}

// letters reads one to four channels, and repeats the last to make four.
func (p *parser) letters() (letters [channels]uint8, n int) {
	token := p.token
	for c := range letters {
		if len(token) == 0 || len(token) > channels || token[min(c, len(token)-1)]-'W' >= channels {
			p.unexpected("one to four of the letters x, y, z and w")
		}
		letters[c] = (token[min(c, len(token)-1)] - 'X') % channels
	}
	p.next()
	return letters, len(token)
}

func (p *parser) writeMask() (m mask) {
	pos := p.pos
	letters, n := p.letters()
	for _, c := range letters[:n] {
		if m>>c != 0 {
			refuse(pos, "a write mask names its channels once each, in the order xyzw")
		}
		m |= 1 << c
	}
	return m
}

func (p *parser) register(o *operand) {
	o.pos = p.pos
	o.file = &p.files[p.fileKind()]
	if o.index = p.index(); o.file.kind == constants && p.token == "[" {
		if buffer := o.index; buffer.address != nil {
			o.buffer = &buffer
		} else {
			o.file = p.buffer(o.pos, buffer.number)
		}
		o.index = p.index()
	}
	f := o.file
	if p.accept("(") {
		pos := p.pos
		id := p.number()
		if o.array = f.arrays[id]; o.array == nil && id != 0 && f.kind == temporaries {
			refuse(pos, "%s has no ARRAY(%d)", f.name, id)
		}
		p.expect(")")
	}
	switch {
	case o.buffer != nil:
	case o.address == nil:
		p.use(o.pos, f, o.number)
	case !fileKinds[f.kind].indexable:
		refuse(o.pos, "%s registers cannot be chosen by an address", f.name)
	case len(f.registers) == 0:
		refuse(o.pos, "no %s register is declared", f.name)
	case f.kind == temporaries && o.array != nil:
		o.array.indexed = o.pos
	case fileKinds[f.kind].writable:
		f.whole = &bank{file: f, indexed: o.pos}
	}
}

// use makes sure that a register has been declared and, unless it is a constant, has slots.
func (p *parser) use(pos place, f *file, number int) {
	if number >= len(f.registers) || f.registers[number] == nil {
		refuse(pos, "%s[%d] is not declared", f.name, number)
	}
	if r := f.registers[number]; r.slot == 0 && fileKinds[f.kind].writable {
		r.slot = 1 + p.slots
		p.slots += channels
	}
}

// index reads [N], or [REGISTER.c] with or without a number to add.
func (p *parser) index() (i index) {
	if n, ok := p.bracketed(); ok {
		return index{number: n}
	}
	p.expect("[")
	if p.atNumber() {
		i.number = p.number()
		p.expect("]")
		return i
	}
	if p.token != "ADDR" && p.token != "TEMP" {
		p.unexpected("a number, or an address such as ADDR[0].x")
	}
	a := &operand{pos: p.pos}
	a.file = &p.files[p.fileKind()]
	p.expect("[")
	a.number = p.number()
	p.use(a.pos, a.file, a.number)
	if p.expect("]"); p.accept(".") {
		a.swizzle, _ = p.letters()
	}
	if p.accept("-") {
		i.number = -p.number()
	} else if p.accept("+") {
		i.number = p.number()
	}
	p.expect("]")
	i.address = a
	return i
}
