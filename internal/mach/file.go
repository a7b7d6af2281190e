package mach

import "fmt"

// StackGuard is the offset in a goroutine of the limit that every Go prologue
// compares SP with. The runtime raises it to ask for a yield.
const StackGuard = 16

// yieldLabel returns the label of yield i's cold path. The next one is where it resumes.
func (f *Func) yieldLabel(i int32) int32 { return f.numLabels() + 2*i }

// numAllLabels bounds the labels of the blocks and of the yields.
func (f *Func) numAllLabels() int32 { return f.yieldLabel(int32(len(f.Yields))) }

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
func (file *File) Func(name string, f *Func, frame int, insts []Inst, source func(pos int32) string, line func(in *Inst, label string) string) {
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
