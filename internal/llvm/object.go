package llvm

import (
	"bytes"
	"debug/elf"
	endian "encoding/binary"
	"fmt"
)

// An object is what llc wrote. Each function is in a section of its own.
type object struct {
	arch        *arch
	sections    []section
	symbols     []elf.Symbol
	definitions map[string]elf.Symbol
}

type section struct {
	*elf.Section
	data        []byte
	relocations []elf.Rela64
	stack       int // of the function in it; negative if that is not known
}

func readObject(a *arch, data []byte) (*object, error) {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if file.Machine != a.machine || file.Type != elf.ET_REL {
		return nil, fmt.Errorf("it is not an object file for %s", a.goarch)
	}
	o := &object{arch: a, sections: make([]section, len(file.Sections)), definitions: map[string]elf.Symbol{}}
	if o.symbols, err = file.Symbols(); err != nil {
		return nil, err
	}
	for _, s := range o.symbols {
		if s.Section == elf.SHN_UNDEF {
			return nil, fmt.Errorf("the code needs %s, and can call no library", s.Name)
		}
		o.definitions[s.Name] = s
	}
	for i, s := range file.Sections {
		o.sections[i] = section{Section: s, stack: -1}
	}
	for i, s := range file.Sections {
		if s.Type == elf.SHT_NULL || s.Type == elf.SHT_NOBITS {
			continue
		}
		if data, err = s.Data(); err != nil {
			return nil, err
		}
		o.sections[i].data = data
		if s.Type == elf.SHT_RELA && int(s.Info) < len(o.sections) {
			list := make([]elf.Rela64, len(data)/endian.Size(elf.Rela64{}))
			if _, err := endian.Decode(data, endian.LittleEndian, list); err != nil {
				return nil, err
			}
			o.sections[s.Info].relocations = list
		}
	}
	for _, s := range o.sections {
		if s.Name != ".stack_sizes" {
			continue
		}
		// An entry is the address of a function, and then a size.
		for _, r := range s.relocations {
			if _, fn := o.target(r); fn != nil && r.Off+8 < uint64(len(s.data)) {
				size, _ := endian.Uvarint(s.data[r.Off+8:])
				fn.stack = int(size)
			}
		}
	}
	return o, nil
}

// target returns the offset and the section that r refers to. The section is nil if there is none.
func (o *object) target(r elf.Rela64) (int, *section) {
	n := int(elf.R_SYM64(r.Info)) - 1 // debug/elf leaves out the null symbol
	if n < 0 || n >= len(o.symbols) {
		return 0, nil
	}
	return int(o.symbols[n].Value) + int(r.Addend), o.sectionOf(o.symbols[n])
}

func (o *object) sectionOf(s elf.Symbol) *section {
	if s.Section == elf.SHN_UNDEF || int(s.Section) >= len(o.sections) {
		return nil
	}
	return &o.sections[s.Section]
}

// The size that LLVM reports leaves out the return address, and what is lost in aligning SP: first
// by the thunk, and again by a function that has an aligned object, which is no larger than a vector.
const (
	stackSlack   = 64
	maxAlignment = 2048
)

// link lays out the sections that a function needs, and relocates them.
func (o *object) link(fn function) (*Program, error) {
	symbol := o.definitions[fn.symbol]
	text := o.sectionOf(symbol)
	if text == nil || text.stack < 0 {
		return nil, fmt.Errorf("%s or the size of its stack is missing", fn.symbol)
	}
	stack := text.stack + min(text.stack, maxAlignment) + stackSlack
	p := &Program{function: fn, arch: o.arch, stack: stack, image: make([]byte, thunkRoom)}

	var placed []*section
	starts := map[*section]int{}
	place := func(s *section) int {
		if starts[s] == 0 {
			starts[s], placed = alignUp(len(p.image), max(int(s.Addralign), 1)), append(placed, s)
			p.image = append(append(p.image, make([]byte, starts[s]-len(p.image))...), s.data...)
		}
		return starts[s]
	}
	p.entry = place(text) + int(symbol.Value)
	for i := 0; i < len(placed); i++ { // relocating places more
		s := placed[i]
		for _, r := range s.relocations {
			relocate := o.arch.relocations[elf.R_TYPE64(r.Info)]
			if relocate == nil || r.Off+4 > uint64(len(s.data)) {
				return nil, fmt.Errorf("%s has a relocation of type %d, which is not supported", s.Name, elf.R_TYPE64(r.Info))
			}
			offset, other := o.target(r)
			if other == nil || other.Flags&elf.SHF_WRITE != 0 {
				return nil, fmt.Errorf("%s refers to something that is not constant", s.Name)
			}
			at, to := starts[s]+int(r.Off), place(other)+offset
			endian.LittleEndian.PutUint32(p.image[at:], relocate(endian.LittleEndian.Uint32(p.image[at:]), at, to))
		}
	}
	return p, nil
}
