package ir

// ScalarOf returns the scalar that is in every lane of v, if v is a splat or such a constant.
func (b *Builder) ScalarOf(v Value) (Value, bool) {
	if x, ok := b.Bits(v); ok {
		return b.ConstBits(b.Type(v).Elem.Scalar(), x), true
	}
	return b.Arg(v, 0), b.Op(v) == Splat
}

// scalarise computes a lanewise op on splats once.
func (b *Builder) scalarise(in *Instr) Value {
	if !in.Type.IsVector() || !in.Op.IsLanewise() || in.Op.has(lowered) {
		return None
	}
	scalar := *in
	scalar.Type = in.Type.Elem.Scalar()
	for i, a := range in.Args[:in.Op.Arity()] {
		x, ok := b.ScalarOf(a)
		if !ok {
			return None
		}
		scalar.Args[i] = x
	}
	return b.Splat(b.Emit(scalar), in.Type.Lanes())
}

func (b *Builder) simplifyLanes(in *Instr) Value {
	x := in.Args[0]
	def := *b.At(x)
	switch {
	case in.Op == Shuffle:
		return b.simplifyShuffle(in)
	case def.Op == Splat && (in.Op == Extract || in.Op == Pick || in.Op == Any):
		return def.Args[0]
	case def.Op == Splat && in.Op == Insert && def.Args[0] == in.Args[1]:
		return x
	case in.Op == Pick:
		if k, ok := b.Bits(in.Args[1]); ok {
			return b.Extract(x, int(k%Bits(def.Type.Lanes())))
		}
	case in.Op == Extract && def.Op == Insert:
		if def.Imm == in.Imm {
			return def.Args[1]
		}
		return b.Extract(def.Args[0], int(in.Imm))
	case in.Op == Extract && def.Op == Shuffle:
		return b.Shuffle(def.Args[0], def.Args[1], 1, func(int) int { return b.Order(x)[in.Imm] })
	}
	return None
}

func (b *Builder) simplifyShuffle(in *Instr) Value {
	x, y, n := in.Args[0], in.Args[1], b.Type(in.Args[0]).Lanes()
	order := append(make([]Bits, 0, usualLanes), b.Pool.tables[in.Aux]...)
	var uses [2]bool
	for _, from := range order {
		if int64(from) != DontCare {
			uses[int(from)/n] = true
		}
	}
	if uses[0] && uses[1] && x != y {
		return None
	}
	x = choose(uses[1], y, x)
	same := len(order) == n
	for k, from := range order {
		if int64(from) != DontCare {
			order[k] = from % Bits(n)
			same = same && order[k] == Bits(k)
		}
	}
	if same {
		return x
	}
	if scalar, ok := b.ScalarOf(x); ok {
		return b.Splat(scalar, len(order))
	}
	if b.Op(x) == Shuffle && !b.Lowered && b.IsSliceOrConcat(x) {
		inner := b.Order(x)
		return b.Shuffle(b.Arg(x, 0), b.Arg(x, 1), len(order), func(k int) int {
			if from := int64(order[k]); from != DontCare {
				return inner[from]
			}
			return DontCare
		})
	}
	in.Args[0], in.Args[1], in.Aux = x, x, b.Pool.table(order)
	return None
}

// IsSliceOrConcat reports whether a shuffle takes consecutive lanes. Merging other shuffles
// could turn two cheap ones into one that no instruction does.
func (f *Func) IsSliceOrConcat(v Value) bool {
	_, ok := f.FirstConsecutive(v)
	return ok
}

// FirstConsecutive returns the first lane that a shuffle takes, and whether the others follow it.
func (f *Func) FirstConsecutive(v Value) (first int, ok bool) {
	order := f.Pool.tables[f.instrs[v].Aux]
	for k, from := range order {
		if int64(from) == DontCare || from != order[0]+Bits(k) {
			return 0, false
		}
	}
	return int(order[0]), true
}
