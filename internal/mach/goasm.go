package mach

import (
	"fmt"
	"math/bits"
	"strings"
	"unicode"
)

// A File collects functions as Go assembly, as far as that is alike on all
// targets. They share its constants. The zero File is empty.
type File struct {
	text   []byte
	pool   Pool
	yields bool
}

// Func appends the function name, with a frame of that many bytes. Its code is
// insts, in which a Poll calls the runtime. What line returns stands for each
// instruction of the target's own, given the name of its label if it has one.
//
// Wherever the source position changes, what source returns for it becomes a
// comment, unless that is empty or the same again. source may be nil.
func (file *File) Func(name string, f *Func, frame int, insts []Inst,
	source func(pos int32) string, line func(in *Inst, label string) string) {
	printf := func(format string, args ...any) { file.text = fmt.Appendf(file.text, format, args...) }
	printf("\nTEXT ·%s(SB), 0, $%d-%d\n\tNO_LOCAL_POINTERS\n", name, frame, f.Layout().Size)
	labels := f.labelNames(insts)
	pos, comment := int32(-1), ""
	for i := range insts {
		in := &insts[i]
		if in.Op != Label && in.Pos != pos && source != nil {
			pos = in.Pos
			if c := Comment(source(pos)); c != "" && c != comment {
				printf("\t// %s\n", c)
				comment = c
			}
		}
		var label string
		if len(in.Args) > 0 && in.Args[0].Kind == Target {
			label = labels[in.Args[0].ID]
		}
		switch in.Op {
		case Label:
			if in.Size != 0 {
				printf("\tPCALIGN $%d\n", in.Size)
			}
			printf("\n%s:\n", label)
		case Jump:
			printf("\tJMP %s\n", label)
		case Poll:
			printf("\tCALL yield<>(SB)\n")
			file.yields = true
		case Return:
			printf("\tRET\n")
		default:
			printf("\t%s\n", line(in, label))
		}
	}
}

// Symbol returns the operand for o, a place in f's pool.
func (file *File) Symbol(f *Func, o Operand) string {
	return Symbol(file.pool.Add(f.Pool.Entry(o.ID)).ID, o.Disp)
}

// Bytes returns the file, to follow the caller's header and build constraint.
func (file *File) Bytes() []byte {
	b := append([]byte("#include \"textflag.h\"\n#include \"funcdata.h\"\n"), file.text...)
	if file.yields {
		b = append(b, `
// The stack check that opens this function is what lets the runtime in. The
// assembler would leave it out if the frame were small.
TEXT yield<>(SB), 0, $256-0
	NO_LOCAL_POINTERS
	RET
`...)
	}
	return file.pool.AppendData(b)
}

// labelNames names the labels in the order of their appearance.
func (f *Func) labelNames(insts []Inst) []string {
	names := make([]string, f.numAllLabels())
	counts := map[string]int{}
	for i := range insts {
		in := &insts[i]
		if in.Op != Label {
			continue
		}
		id, kind := in.Args[0].ID, "next"
		switch {
		case id >= f.numLabels():
			n := id - f.numLabels()
			names[id] = fmt.Sprint([...]string{"yield", "resume"}[n%2], n/2+1)
			continue
		case f.byID[id].Cold:
			kind = "cold"
		case in.Size != 0 || f.byID[id].IsHeader():
			kind = "loop"
		}
		counts[kind]++
		names[id] = fmt.Sprint(kind, counts[kind])
	}
	return names
}

// Symbol returns the Go assembly operand for an offset in a pool's entry.
func Symbol(entry int32, offset int64) string {
	if offset == 0 {
		return fmt.Sprintf("const%d<>(SB)", entry)
	}
	return fmt.Sprintf("const%d<>%+d(SB)", entry, offset)
}

// AppendData appends the pool as file-local read-only data in Go assembly, for a
// little-endian target. The linker aligns each entry by its size.
func (p *Pool) AppendData(b []byte) []byte {
	for id := range int32(p.Len()) {
		data := p.Entry(id)
		b = append(b, '\n')
		for at := 0; at < len(data); {
			n := 1 << (bits.Len(uint(min(len(data)-at, 8))) - 1)
			var word uint64
			for i := range n {
				word |= uint64(data[at+i]) << (8 * i)
			}
			b = fmt.Appendf(b, "DATA %s/%d, $0x%0*x\n", Symbol(id, int64(at)), n, 2*n, word)
			at += n
		}
		b = fmt.Appendf(b, "GLOBL %s, RODATA|NOPTR, $%d\n", Symbol(id, 0), max(len(data), 1))
	}
	return b
}

var defuse = strings.NewReplacer("+build", "+ build", "go:build", "go: build")

// Comment makes any text safe to follow "// " in Go assembly: one line of printable
// characters that no tool takes for a build constraint or a continued line.
func Comment(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	return defuse.Replace(strings.TrimLeft(strings.TrimRight(text, ` \`), " "))
}
