package tgsi

import "github.com/weftsimd/weft/internal/gpu"

// describe lists what has been declared in the module.
func (p *parser) describe() {
	m := p.module
	m.Colour, m.Emit, m.Size = -1, p.program.emit, 2*p.main.size
	for i := range p.files {
		f := &p.files[i]
		if f.kind == constants {
			if f.word = len(m.Memory); len(f.registers) > 0 {
				m.Uniforms = append(m.Uniforms, gpu.Uniform{Name: f.name(), Offsets: []int{f.word, f.word + 1, f.word + 2, f.word + 3}, Count: len(f.registers), Stride: channels})
				m.Memory = append(m.Memory, make([]uint32, channels*len(f.registers))...)
			}
			continue
		}
		if f.kind != inputs && f.kind != outputs && f.kind != samplers {
			continue
		}
		for index, r := range f.registers {
			switch port := (gpu.Port{Name: subscript(f.name(), index), Len: channels}); {
			case r == nil || r.builtin != nil:
			case f.kind == inputs:
				r.port, m.Inputs = len(m.Inputs), append(m.Inputs, port)
			case f.kind == samplers:
				r.port, m.Textures = len(m.Textures), append(m.Textures, port.Name)
			default:
				if r.port, m.Outputs = len(m.Outputs), append(m.Outputs, port); m.Colour < 0 && (r.semantic == "COLOR" || r.semantic == "") {
					m.Colour = r.port
				}
			}
		}
	}
}
