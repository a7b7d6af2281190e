package ir

// simplifyAccess moves constants from the index of a memory op to its scale and displacement.
// Addresses wrap at 64 bits as the index does, so only a narrower sum needs proof. But passes take the scale of an access
// that is in bounds for the distance between the places that it can reach, and an odd factor that wraps gets between them.
func (b *Builder) simplifyAccess(in *Instr) {
	if b.Is(in.Args[ArgMask], -1) {
		in.Args[ArgMask] = b.Bool(true)
	}
	for index := &in.Args[ArgIndex]; b.Type(*index).Elem == I64; {
		scale := int64(in.Aux)
		if c, ok := b.Int(*index); (ok || scale == 0) && !b.Type(*index).IsVector() {
			*index, in.Aux, in.Imm = b.I64(0), 1, in.Imm+c*scale
			return
		}
		def := *b.At(*index)
		if x, c, ok := b.extendedSum(&def); ok && !b.Lowered {
			*index, in.Imm = b.Convert(def.Op, I64, x), in.Imm+c*scale
			continue
		}
		c, ok := b.Int(def.Args[1])
		if def.Op == Shl && ok && 0 <= c && c < 31 {
			def.Op, c = Mul, 1<<c
		}
		switch small := func(x int64) bool { return -1<<30 < x && x < 1<<30 }; {
		case !ok || !small(c):
			return
		case def.Op == Add && small(in.Imm+c*scale):
			in.Imm += c * scale
		case def.Op == Mul && small(c*scale) && !b.Lowered && (max(c, -c) == c&-c || b.Range(def.Args[0]).ScalesBy(c*scale)):
			in.Aux = int32(c * scale)
		default:
			return
		}
		*index = def.Args[0]
	}
}

// extendedSum reports whether in extends x+c, where c is small and the narrow sum cannot wrap.
func (b *Builder) extendedSum(in *Instr) (x Value, c int64, ok bool) {
	if !in.Op.IsExtension() || b.Op(in.Args[0]) != Add {
		return None, 0, false
	}
	x = b.Arg(in.Args[0], 0)
	c, ok = b.Int(b.Arg(in.Args[0], 1))
	r, e := b.Range(x), b.Type(x).Elem
	const most = 16 // a neighbour's distance
	fits := r.Min >= 0 && Range{Min: r.Min + c, Max: r.Max + c}.FitsSigned(e) && r.Min+c >= 0
	return x, c, ok && -most <= c && c <= most && fits
}

// foldLoad reads a scalar from a constant place in a Data.
func (b *Builder) foldLoad(in *Instr) Value {
	data := b.WithoutSpan(in.Args[ArgBuffer])
	if b.Op(data) != Data || in.Type.IsVector() || !b.Is(in.Args[ArgIndex], 0) || !b.Is(in.Args[ArgMask], 1) {
		return None
	}
	bytes := b.Text(data)
	if in.Imm < 0 || in.Imm > int64(len(bytes)-in.Type.Size()) {
		return None
	}
	var x Bits
	for i := range in.Type.Size() {
		x |= Bits(bytes[int(in.Imm)+i]) << (8 * i)
	}
	return b.ConstBits(in.Type, x)
}
