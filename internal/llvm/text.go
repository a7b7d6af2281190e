package llvm

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// A typ is a type of LLVM. Unlike an ir.Type it may be an integer of any width, or a vector of pointers.
type typ struct {
	kind  kind
	bits  int
	lanes int
}

type kind uint8

const (
	void kind = iota
	integer
	float
	pointer
)

var (
	i1  = intType(1)
	i32 = intType(32)
	i64 = intType(64)
	ptr = typ{pointer, 64, 1}
)

func intType(bits int) typ { return typ{integer, bits, 1} }

func typeOf(t ir.Type) typ {
	switch e := t.Elem; {
	case e == ir.Void:
		return typ{}
	case e == ir.Ptr:
		return ptr
	case e.IsFloat():
		return typ{float, e.Bits(), t.Lanes()}
	}
	return typ{integer, t.Elem.Bits(), t.Lanes()}
}

// times returns the type with that many lanes of t's element.
func (t typ) times(lanes int) typ { return typ{t.kind, t.bits, lanes} }

// ints returns the type with t's lanes of integers of that width.
func (t typ) ints(bits int) typ { return typ{integer, bits, t.lanes} }

func (t typ) String() string {
	switch {
	case t.lanes > 1:
		return "<" + strconv.Itoa(t.lanes) + " x " + t.times(1).String() + ">"
	case t.kind == void:
		return "void"
	case t.kind == integer:
		return "i" + strconv.Itoa(t.bits)
	case t.kind == pointer:
		return "ptr"
	case t.bits == 32:
		return "float"
	}
	return "double"
}

// suffix returns t as the name of an intrinsic spells it.
func (t typ) suffix() string {
	switch {
	case t.lanes > 1:
		return ".v" + strconv.Itoa(t.lanes) + t.times(1).suffix()[1:]
	case t.kind == pointer:
		return ".p0"
	case t.kind == float:
		return ".f" + strconv.Itoa(t.bits)
	}
	return ".i" + strconv.Itoa(t.bits)
}

// A val is an operand. It prints with its type.
type val struct {
	typ
	name string
}

func (v val) String() string { return v.typ.String() + " " + v.name }

func (t typ) poison() val { return val{t, "poison"} }

// each returns the constant whose lane k has the bits lane(k).
func (t typ) each(lane func(k int) ir.Bits) val {
	if t.lanes == 1 {
		return val{t, t.literal(lane(0))}
	}
	elem, lanes := t.times(1).String()+" ", make([]string, t.lanes)
	for k := range lanes {
		lanes[k] = elem + t.literal(lane(k))
	}
	return val{t, "<" + strings.Join(lanes, ", ") + ">"}
}

// all returns the constant with the bits x in every lane.
func (t typ) all(x int64) val {
	if x == 0 && t.lanes > 1 {
		return val{t, "zeroinitializer"}
	}
	return t.each(func(int) ir.Bits { return ir.Bits(x) })
}

func (t typ) literal(x ir.Bits) string {
	switch {
	case t.kind == pointer:
		return "null"
	case t.bits == 1:
		return strconv.FormatBool(x&1 != 0)
	case t.kind == integer:
		spare := max(64-t.bits, 0)
		return strconv.FormatInt(int64(x<<spare)>>spare, 10)
	case t.bits == 32:
		// LLVM spells a float as the double that equals it. Converting a NaN could change its bits.
		wide := ir.F32.Float(x)
		if !math.IsNaN(wide) {
			x = math.Float64bits(wide)
		} else {
			x = x>>31<<63 | 0x7ff<<52 | x&(1<<23-1)<<29
		}
	}
	return fmt.Sprintf("0x%016X", x)
}

// quote returns any bytes as a string of LLVM.
func quote(text string) string {
	out := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			out = fmt.Appendf(out, `\%02X`, c)
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

// A writer appends instructions to a function.
type writer struct {
	*module
	block  *block // the one being written
	blocks []*block
	names  int
}

// A block is a basic block. Its phis are printed last, when all that leads to it is known.
type block struct {
	label string
	phis  []val
	from  []edge
	code  []byte
}

type edge struct {
	label  string
	values []val // one for each phi
}

func (w *writer) fresh(prefix string) string {
	w.names++
	return prefix + strconv.Itoa(w.names)
}

// newBlock returns a block with a phi of each of the types.
func (w *writer) newBlock(name string, types ...ir.Type) *block {
	b := &block{label: w.fresh(name)}
	for _, t := range types {
		b.phis = append(b.phis, val{typeOf(t), w.fresh("%v")})
	}
	return b
}

func (w *writer) start(b *block) { w.block, w.blocks = b, append(w.blocks, b) }

func (w *writer) jump(to *block, values ...val) {
	to.from = append(to.from, edge{w.block.label, values})
	w.do("br label %%%s", to.label)
}

// branch ends the block. The flags may say which way it usually goes.
func (w *writer) branch(cond val, flags ir.Flags, yes, no *block) {
	hint := ""
	if flags&ir.Likely != 0 {
		hint = ", !prof " + likely
	} else if flags&ir.Unlikely != 0 {
		hint = ", !prof " + unlikely
	}
	w.do("br %v, label %%%s, label %%%s%s", cond, yes.label, no.label, hint)
}

func (b *block) appendTo(out []byte) []byte {
	out = append(append(out, b.label...), ":\n"...)
	for i, phi := range b.phis {
		out = fmt.Appendf(out, "  %s = phi %v", phi.name, phi.typ)
		for _, e := range b.from {
			out = fmt.Appendf(out, " [ %s, %%%s ],", e.values[i].name, e.label)
		}
		out[len(out)-1] = '\n'
	}
	return append(out, b.code...)
}

// do appends an instruction without a value.
func (w *writer) do(format string, args ...any) {
	w.block.code = append(fmt.Appendf(append(w.block.code, "  "...), format, args...), '\n')
}

// def appends an instruction that gives a t.
func (w *writer) def(t typ, format string, args ...any) val {
	v := val{t, w.fresh("%v")}
	w.block.code = append(append(append(w.block.code, "  "...), v.name...), " = "...)
	w.block.code = append(fmt.Appendf(w.block.code, format, args...), '\n')
	return v
}

func (w *writer) binary(op string, x, y val) val { return w.def(x.typ, "%s %v, %s", op, x, y.name) }

func (w *writer) compare(test string, x, y val) val {
	return w.def(x.ints(1), "%s %v, %s", test, x, y.name)
}

func (w *writer) choose(cond, yes, no val) val {
	return w.def(yes.typ, "select %v, %v, %v", cond, yes, no)
}

// cast converts x. To its own type, there is nothing to do.
func (w *writer) cast(op string, x val, to typ) val {
	if x.typ == to {
		return x
	}
	return w.def(to, "%s %v to %v", op, x, to)
}

// freeze turns the poison in x into some fixed bits.
func (w *writer) freeze(x val) val { return w.def(x.typ, "freeze %v", x) }

// intrinsic calls llvm.name, which it declares, and which gives a t.
func (w *writer) intrinsic(t typ, name string, args ...val) val {
	types, operands := make([]string, len(args)), make([]string, len(args))
	for i, a := range args {
		types[i], operands[i] = a.typ.String(), a.String()
	}
	callee := t.String() + " @llvm." + name
	w.declare("declare " + callee + "(" + strings.Join(types, ", ") + ")")
	if t.kind == void {
		w.do("call %s(%s)", callee, strings.Join(operands, ", "))
		return val{}
	}
	return w.def(t, "call %s(%s)", callee, strings.Join(operands, ", "))
}

// call is intrinsic for one that gives the type of its first operand, and is named after it.
func (w *writer) call(name string, args ...val) val {
	return w.intrinsic(args[0].typ, name+args[0].suffix(), args...)
}

func (w *writer) extract(x, lane val) val {
	if x.lanes == 1 {
		return x
	}
	return w.def(x.times(1), "extractelement %v, %v", x, lane)
}

func (w *writer) insert(x, y, lane val) val {
	return w.def(x.typ, "insertelement %v, %v, %v", x, y, lane)
}

// shuffle returns that many lanes, of which lane k is lane from(k) of x followed by y, or poison for ir.DontCare.
func (w *writer) shuffle(x, y val, lanes int, from func(k int) int) val {
	order := i32.times(lanes).each(func(k int) ir.Bits { return ir.Bits(from(k)) })
	order.name = strings.ReplaceAll(order.name, strconv.Itoa(ir.DontCare), "undef")
	return w.def(x.times(lanes), "shufflevector %v, %v, %v", x, y, order)
}

// every returns lanes first, first+step and so on of x.
func (w *writer) every(x val, first, step int) val {
	return w.shuffle(x, x.poison(), x.lanes/step, func(k int) int { return first + k*step })
}

func (w *writer) splat(x val, lanes int) val {
	t := x.times(lanes)
	return w.def(t, "shufflevector %v, %v, %v", w.insert(t.poison(), x, i32.all(0)), t.poison(), i32.times(lanes).all(0))
}
