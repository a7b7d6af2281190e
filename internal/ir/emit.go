package ir

// This file holds shorthands for Builder.Emit.

// Const returns the t, an integer or Bool, with x in every lane.
func (b *Builder) Const(t Type, x int64) Value { return b.ConstBits(t, Bits(x)) }

// ConstFloat returns the t, a float, with x in every lane.
func (b *Builder) ConstFloat(t Type, x float64) Value { return b.ConstBits(t, t.Elem.FromFloat(x)) }

// I64 returns a scalar I64 constant.
func (b *Builder) I64(x int64) Value { return b.Const(I64.Scalar(), x) }

// Bool returns a scalar Bool constant.
func (b *Builder) Bool(x bool) Value { return b.ConstBits(Bool.Scalar(), truth(x)) }

// Zero returns the t with no bit set.
func (b *Builder) Zero(t Type) Value { return b.ConstBits(t, 0) }

// Ramp returns the integer vector whose lane k is k*stride.
func (b *Builder) Ramp(t Type, stride int64) Value {
	lanes := make([]Bits, t.Lanes())
	for k := range lanes {
		lanes[k] = Bits(int64(k) * stride)
	}
	return b.ConstLanes(t.Elem, lanes)
}

// Do applies an op whose type follows from its operands.
func (b *Builder) Do(op Op, args ...Value) Value {
	in := Instr{Op: op}
	copy(in.Args[:], args)
	return b.emit(&in)
}

// DoConst applies a binary op to x and an integer constant of x's type.
func (b *Builder) DoConst(op Op, x Value, y int64) Value { return b.Do(op, x, b.Const(b.Type(x), y)) }

// Not returns the complement of an integer or Bool.
func (b *Builder) Not(x Value) Value { return b.DoConst(Xor, x, -1) }

// Neg returns the integer -x.
func (b *Builder) Neg(x Value) Value { return b.Do(Sub, b.Zero(b.Type(x)), x) }

// Convert applies a conversion to each lane of x. To x's own element, there is nothing to do.
func (b *Builder) Convert(op Op, to Elem, x Value) Value {
	t := b.Type(x)
	if t.Elem == to {
		return x
	}
	return b.Emit(Instr{Op: op, Type: t.Of(to), Args: [MaxArgs]Value{x}})
}

// FastToInt rounds the float x towards zero. Out of range, it gives any integer.
func (b *Builder) FastToInt(to Elem, x Value) Value {
	return b.Emit(Instr{Op: FToI, Type: b.Type(x).Of(to), Flags: Fast, Args: [MaxArgs]Value{x}})
}

// Resize narrows the integer x to the given element, or widens it with extend: ZExt or SExt.
func (b *Builder) Resize(extend Op, to Elem, x Value) Value {
	return b.Convert(choose(wider(b.Type(x).Elem, to), extend, Narrow), to, x)
}

// Bitcast reads the bytes of x as lanes of the given element.
func (b *Builder) Bitcast(to Elem, x Value) Value {
	t := b.Type(x)
	if t.Elem == to {
		return x
	}
	return b.Emit(Instr{Op: Bitcast, Type: to.Vector(t.Size() / to.Size()), Args: [MaxArgs]Value{x}})
}

// Splat repeats the scalar x in that many lanes. If x has them already, it is the result.
func (b *Builder) Splat(x Value, lanes int) Value {
	t := b.Type(x)
	if t.Lanes() == lanes {
		return x
	}
	if c, ok := b.Bits(x); ok && !b.verbatim {
		return b.ConstBits(t.Elem.Vector(lanes), c)
	}
	return b.Emit(Instr{Op: Splat, Type: t.Elem.Vector(lanes), Args: [MaxArgs]Value{x}})
}

// Extract returns lane k of x, which may be a scalar.
func (b *Builder) Extract(x Value, k int) Value {
	if !b.Type(x).IsVector() {
		return x
	}
	return b.Emit(Instr{Op: Extract, Args: [MaxArgs]Value{x}, Imm: int64(k)})
}

// Insert returns x with y in lane k.
func (b *Builder) Insert(x, y Value, k int) Value {
	return b.Emit(Instr{Op: Insert, Args: [MaxArgs]Value{x, y}, Imm: int64(k)})
}

// Shuffle returns that many lanes, of which lane k is lane from(k) of x followed by y, or DontCare.
func (b *Builder) Shuffle(x, y Value, lanes int, from func(k int) int) Value {
	t := b.Type(x)
	if lanes == 1 {
		k := max(from(0), 0)
		return b.Extract(choose(k < t.Lanes(), x, y), k%t.Lanes())
	}
	order := make([]Bits, 0, usualLanes)
	for k := range lanes {
		order = append(order, Bits(from(k)))
	}
	return b.Emit(Instr{Op: Shuffle, Type: t.Elem.Vector(lanes), Args: [MaxArgs]Value{x, y}, Aux: b.Pool.table(order)})
}

// Slice returns that many lanes of x, from lane first on.
func (b *Builder) Slice(x Value, first, lanes int) Value {
	return b.Shuffle(x, x, lanes, func(k int) int { return first + k })
}

// Concat returns the lanes of x followed by those of y.
func (b *Builder) Concat(x, y Value) Value {
	if t := b.Type(x); t.IsVector() {
		return b.Shuffle(x, y, 2*t.Lanes(), func(k int) int { return k })
	}
	return b.Insert(b.Splat(x, 2), y, 1)
}

// ConcatAll joins a power of two of equal parts.
func (b *Builder) ConcatAll(parts []Value) Value {
	if len(parts) == 1 {
		return parts[0]
	}
	return b.Concat(b.ConcatAll(parts[:len(parts)/2]), b.ConcatAll(parts[len(parts)/2:]))
}

// Reduce combines the halves of x with op until only that many lanes are left.
func (b *Builder) Reduce(op Op, x Value, lanes int) Value {
	for n := b.Type(x).Lanes() / 2; n >= lanes; n /= 2 {
		x = b.Do(op, b.Slice(x, 0, n), b.Slice(x, n, n))
	}
	return x
}

// PeerGroup is how many iterations of a Whole loop can see each other's values.
const PeerGroup = 8

// Peer returns, in iteration i of a Whole loop, x as iteration i&^mask | bits has it. Both must be
// less than PeerGroup. If that iteration has taken another path, the result is some float.
func (b *Builder) Peer(x Value, mask, bits int) Value {
	return b.Emit(Instr{Op: Peer, Args: [MaxArgs]Value{x}, Imm: int64(mask*PeerGroup + bits)})
}

// PeerOf returns the iteration that in, a Peer, reads in iteration i.
func (in *Instr) PeerOf(i int) int { return i&^int(in.Imm/PeerGroup%PeerGroup) | int(in.Imm%PeerGroup) }

// Local returns a buffer of that many bytes.
func (b *Builder) Local(size int) Value { return b.Emit(Instr{Op: Local, Imm: int64(size)}) }

// Data returns a read-only buffer that holds bytes.
func (b *Builder) Data(bytes string) Value { return b.Emit(Instr{Op: Data, Aux: b.Pool.text(bytes)}) }

// Span returns buffer with the promise that accesses stay from byte lo up to byte hi.
// The name is what the source calls that memory.
func (b *Builder) Span(name string, buffer, lo, hi Value) Value {
	return b.Emit(Instr{Op: Span, Args: [MaxArgs]Value{buffer, lo, hi}, Aux: b.Pool.text(name)})
}

// An Address is Buffer + Index*Scale + Offset, in bytes. No Index counts as zero.
type Address struct {
	Buffer, Index Value
	Scale, Offset int64
}

// Address returns where v, a memory op, reads or writes.
func (f *Func) Address(v Value) Address {
	in := f.At(v)
	return Address{in.Args[ArgBuffer], in.Args[ArgIndex], int64(in.Aux), in.Imm}
}

// Plus returns the address that many bytes further on.
func (a Address) Plus(bytes int64) Address {
	a.Offset += bytes
	return a
}

// Access returns a memory op for Emit, given its last operand. A mask of None is all on.
func (b *Builder) Access(op Op, at Address, mask, last Value) Instr {
	if at.Index == None {
		at.Index, at.Scale = b.I64(0), 1
	}
	if at.Scale != int64(int32(at.Scale)) {
		at.Index, at.Scale = b.DoConst(Mul, b.Convert(SExt, I64, at.Index), at.Scale), 1
	}
	if mask == None {
		mask = b.Bool(true)
	}
	return Instr{Op: op, Args: [MaxArgs]Value{at.Buffer, at.Index, mask, last}, Aux: int32(at.Scale), Imm: at.Offset}
}

// Load reads a t that is in bounds in the lanes of mask, which may be None for all.
func (b *Builder) Load(t Type, at Address, mask Value) Value {
	in := b.Access(Load, at, mask, b.Bool(false))
	in.Type = t
	return b.Emit(in)
}

// SafeLoad reads the scalar e. Wherever safe is true, whatever branches were taken to get there,
// the address must be in bounds. The flags may be Fixed and Length.
func (b *Builder) SafeLoad(e Elem, at Address, safe Value, flags Flags) Value {
	in := b.Access(Load, at, None, safe)
	in.Type, in.Flags = e.Scalar(), flags
	return b.Emit(in)
}

// Store writes the lanes of x that are in mask, which may be None for all.
func (b *Builder) Store(at Address, x, mask Value) { b.Emit(b.Access(Store, at, mask, x)) }

// Check stops the function with the given trap, reporting the I64s x and y, unless ok.
// None reports zero.
func (b *Builder) Check(ok Value, trap int64, x, y Value) {
	zero := b.I64(0)
	b.Emit(Instr{Op: Check, Imm: trap, Args: [MaxArgs]Value{ok, choose(x == None, zero, x), choose(y == None, zero, y)}})
}
