package tgsi

import "github.com/weftsimd/weft/internal/gpu"

// describe lists what has been declared in the module.
func (p *parser) describe() {
	m := p.module
	m.Colour, m.Emit, m.Size = -1, p.program.emit, 2*p.main.size
	for i := range p.files {
		switch f := &p.files[i]; f.kind {
		case constants:
			p.describeBuffer(f)
		case inputs, outputs, samplers:
			p.describePorts(f)
		}
	}
}

// describeBuffer makes a file of constants one uniform, an array of its registers.
func (p *parser) describeBuffer(f *file) {
	m := p.module
	if f.word = len(m.Memory); len(f.registers) > 0 {
		offsets := []int{f.word, f.word + 1, f.word + 2, f.word + 3}
		m.Uniforms = append(m.Uniforms, gpu.Uniform{Name: f.name(), Offsets: offsets, Count: len(f.registers), Stride: channels})
		m.Memory = append(m.Memory, make([]uint32, channels*len(f.registers))...)
	}
}

func (p *parser) describePorts(f *file) {
	m := p.module
	for index, r := range f.registers {
		if r == nil || r.builtin != nil {
			continue
		}
		switch port := (gpu.Port{Name: subscript(f.name(), index), Len: channels}); f.kind {
		case inputs:
			r.port, m.Inputs = len(m.Inputs), append(m.Inputs, port)
		case samplers:
			r.port, m.Textures = len(m.Textures), append(m.Textures, port.Name)
		case outputs:
			r.port, m.Outputs = len(m.Outputs), append(m.Outputs, port)
			if m.Colour < 0 && (r.semantic == "COLOR" || r.semantic == "") {
				m.Colour = r.port
			}
		}
	}
}
