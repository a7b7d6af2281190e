package llvm

import (
	"bytes"
	"debug/elf"
	endian "encoding/binary"
	"errors"
	"fmt"
	"slices"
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
		switch {
		case s.Type == elf.SHT_RELA && int(s.Info) < len(o.sections):
			list := make([]elf.Rela64, len(data)/endian.Size(elf.Rela64{}))
			if _, err := endian.Decode(data, endian.LittleEndian, list); err != nil {
				return nil, err
			}
			o.sections[s.Info].relocations = list
		case s.Name == ".stack_sizes" && int(s.Link) < len(o.sections) && len(data) > 8:
			size, _ := endian.Uvarint(data[8:]) // after the function's address
			o.sections[s.Link].stack = int(size)
		}
	}
	return o, nil
}

// The size that LLVM reports leaves out the return address, and what is lost in aligning SP: first
// by the thunk, and again by a function that has an aligned object, which is no larger than a vector.
const (
	stackSlack   = 64
	maxAlignment = 2048
)

// link lays out the sections that a function needs, and relocates them.
func (o *object) link(fn function) (*Program, error) {
	symbol, ok := o.definitions[fn.symbol]
	if !ok || int(symbol.Section) >= len(o.sections) || o.sections[symbol.Section].stack < 0 {
		return nil, fmt.Errorf("%s or the size of its stack is missing", fn.symbol)
	}
	stack := o.sections[symbol.Section].stack
	p := &Program{function: fn, arch: o.arch, stack: stack + min(stack, maxAlignment) + stackSlack, image: make([]byte, thunkRoom)}

	var placed []elf.SectionIndex
	var starts []int
	address := func(s elf.Symbol) (int, error) {
		i := slices.Index(placed, s.Section)
		if i < 0 {
			if int(s.Section) >= len(o.sections) || o.sections[s.Section].Flags&(elf.SHF_ALLOC|elf.SHF_WRITE) != elf.SHF_ALLOC {
				return 0, errors.New("the code needs more than constants")
			}
			section := o.sections[s.Section]
			start := alignUp(len(p.image), max(int(section.Addralign), 1))
			p.image = append(append(p.image, make([]byte, start-len(p.image))...), section.data...)
			i, placed, starts = len(placed), append(placed, s.Section), append(starts, start)
		}
		return starts[i] + int(s.Value), nil
	}
	var err error
	if p.entry, err = address(symbol); err != nil {
		return nil, err
	}
	for i := 0; i < len(placed); i++ { // relocating places more
		section := o.sections[placed[i]]
		for _, r := range section.relocations {
			kind, n := elf.R_TYPE64(r.Info), int(elf.R_SYM64(r.Info))-1 // Symbols leaves out the null one
			relocate := o.arch.relocations[kind]
			if relocate == nil || n < 0 || n >= len(o.symbols) || r.Off+4 > uint64(len(section.data)) {
				return nil, fmt.Errorf("%s has a relocation of type %d, which is not supported", section.Name, kind)
			}
			to, err := address(o.symbols[n])
			if err != nil {
				return nil, err
			}
			at := starts[i] + int(r.Off)
			word := p.image[at:]
			endian.LittleEndian.PutUint32(word, relocate(endian.LittleEndian.Uint32(word), at, to+int(r.Addend)))
		}
	}
	return p, nil
}
