package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/reuse"
	"github.com/weftsimd/weft/internal/target"
)

// split cuts vectors into registers.
//
// Ops that only move bytes (Shuffle, Bitcast, Narrow, and ZExt of scattered lanes) emit nothing:
// they note where each byte of their result is. So chains of them compose, and when an op needs
// registers, each is assembled straight from those that hold its bytes (see assemble.go).
//
// A lanewise op does not care which lane is where, so it takes its operands in whatever order they
// are cheapest to have (see vector.go), and its result keeps that order. Lanes are put straight only
// for memory and regions. Most moves between the blocks of a register then merge or cancel: fields
// that are taken apart, computed on and interleaved again never leave their blocks.
func split(f *ir.Func, t *target.Target) *ir.Func {
	allFit := !f.MayHaveMasks() && !f.MayHaveVectorsOver(t.VectorBytes)
	if allFit && !f.MayHave(ir.Span) && !f.Has(f.Body, func(v ir.Value) bool { return !isSplit(f, t, v) }) {
		return f
	}
	c := ir.NewCopier(f.Sibling(), f)
	s := &splitter{assembler: assembler{c.B, t}, c: c, src: f, vectors: make([]*vector, f.NumValues()), fields: findFields(f)}
	for v := range f.Regions() {
		if f.Op(v) == ir.Loop {
			s.lastLoop = v
		}
	}
	s.unpacks = findUnpacks(f, t, s.fields)
	s.loadLanes = pieceLanes(f, t, s.unpacks)
	if t.MaskRegs > 0 {
		s.widths = chooseWidths(f, t)
	}
	c.Hook, c.PassesArithmetic = s.lower, !f.MayHaveFloatVectorsOver(t.VectorBytes)
	return c.Func()
}

// isSplit reports whether v needs nothing done, given that every vector fits a register and is in order.
func isSplit(f *ir.Func, t *target.Target, v ir.Value) bool {
	in := f.At(v)
	switch op := in.Op; {
	case op.IsLanewise():
		return !in.Type.IsVector() || op < ir.ZExt || op > ir.Narrow
	case op.IsMemory():
		return !f.IsIrregular(v) && !isFieldAccess(f, t, v)
	case op == ir.Bitcast:
		return in.Type.IsVector() == f.Type(in.Args[0]).IsVector()
	case op == ir.Shuffle:
		return isLoneShuffle(f, v)
	case op == ir.Lookup || op == ir.MulAddPairs:
		return true
	case op == ir.Splat || op == ir.AnySet || op == ir.AllSet:
		return true
	}
	return !in.Type.IsVector() && !f.Type(in.Args[0]).IsVector()
}

// isLoneShuffle reports whether v is one instruction as it stands, and has no other shuffle to compose with.
func isLoneShuffle(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	for _, x := range in.Args[:2] {
		for f.Op(x) == ir.Bitcast {
			x = f.Arg(x, 0)
		}
		if !f.Op(x).IsLanewise() || f.Type(x).Size() != in.Type.Size() {
			return false
		}
	}
	lanes, perBlock := in.Type.Lanes(), blockBytes/in.Type.Elem.Size()
	if in.Args[0] == in.Args[1] && in.Type.Elem.Size() >= wordBytes {
		return true
	}
	for k, from := range f.Order(v) {
		if from%lanes/perBlock != k/perBlock || in.Args[0] != in.Args[1] && from%lanes != k {
			return false
		}
	}
	return true
}

type splitter struct {
	assembler
	c         *ir.Copier
	src       *ir.Func
	vectors   []*vector // nil for one that has been copied as it is or is in steps, until something asks
	steps     steps
	fields    []bool
	lasting   []bool // once something has asked
	lastLoop  ir.Value
	unpacks   []bool
	loadLanes []int32

	widths []ir.Elem // of the data that each mask is cut like

	made    reuse.Arena[vector]
	parts   reuse.Arena[ir.Value]
	origins reuse.Arena[origin]
}

func (s *splitter) lower(c *ir.Copier, v ir.Value) bool {
	f := s.src
	in := f.At(v)
	x := in.Args[0]
	switch {
	case s.staysWhole(v, in):
		return false
	case s.inStep(v, in):
		return true
	case isControl(in.Op):
		recodeControl(c, s, v)
	case in.Op == ir.Span: // lowerMemory has not run
		c.Set(v, c.Get(x))
	case in.Op == ir.Return:
		var results []ir.Value
		for _, x := range f.Args(v) {
			results = append(results, s.give(x, ir.None)...)
		}
		s.Return(results...)
	case isFieldAccess(f, s.t, v):
		s.fieldAccess(v)
	case in.Op.IsMemory() && f.Accessed(v).IsVector():
		s.access(v)
	case in.Type.IsVector():
		s.vectors[v] = s.compute(v)
	case f.Type(x).IsVector():
		c.Set(v, s.summarise(in, s.vector(x)))
	default:
		return false
	}
	if x := s.vectors[v]; x != nil {
		// What a loop computes from lanes out of order would have to be put straight in every iteration.
		if (x.parts == nil || x.order != nil) && s.isLasting(v) {
			s.vectors[v] = s.straightened(x)
		}
		if parts := s.vectors[v].parts; len(parts) == 1 {
			c.Set(v, parts[0])
		}
	}
	return true
}

func (s *splitter) isLasting(v ir.Value) bool {
	if v > s.lastLoop {
		return false
	} else if s.lasting == nil {
		s.lasting = findLasting(s.src)
	}
	return s.lasting[v]
}

// staysWhole reports whether v computes on vectors that are each one register, and so can just be copied.
func (s *splitter) staysWhole(v ir.Value, in *ir.Instr) bool {
	switch op := in.Op; {
	case !in.Type.IsVector() || !s.fits(in.Type):
		return false
	case op == ir.Splat:
		return true
	case op == ir.Load:
		return !s.src.IsIrregular(v) && !isFieldAccess(s.src, s.t, v) && (s.t.Widens || int(s.loadLanes[v]) >= in.Type.Lanes())
	case op == ir.Bitcast:
		if s.src.Type(in.Args[0]).Lanes() != in.Type.Lanes() {
			return false
		}
	case !op.IsLanewise() || op.IsResize() || s.fields[v]:
		return false
	}
	varies := false
	for _, a := range in.Args[:in.Op.Arity()] {
		def, x := s.src.At(a), s.vectors[a]
		if !s.fits(def.Type) || x != nil && (len(x.parts) != 1 || x.order != nil || s.Type(x.parts[0]) != def.Type) {
			return false
		}
		varies = varies || def.Op != ir.Const && def.Op != ir.Splat && (x == nil || !x.anyOrder)
	}
	return varies
}

func (s *splitter) fits(typ ir.Type) bool {
	return typ.Size() <= s.t.VectorBytes && typ.Elem != ir.Bool
}

func (s *splitter) give(x, slot ir.Value) []ir.Value {
	if !s.src.Type(x).IsVector() {
		return []ir.Value{s.c.Get(x)}
	}
	return s.pieces(s.vector(x), nil, s.partLanes(s.src.Type(x), slot))
}

func (s *splitter) take(slot ir.Value, values []ir.Value) int {
	typ := s.src.Type(slot)
	s.c.SetAll([]ir.Value{slot}, values[:1])
	if !typ.IsVector() {
		return 1
	}
	n := typ.Lanes() / s.partLanes(typ, slot)
	s.vectors[slot] = &vector{typ: typ, parts: values[:n]}
	return n
}

// vector returns how v is held.
func (s *splitter) vector(v ir.Value) *vector {
	if s.vectors[v] == nil {
		f, typ := s.src, s.src.Type(v)
		if parts := s.steps.of(v, typ.Size()/s.t.VectorBytes); parts != nil && !f.IsConst(v) {
			s.vectors[v] = s.newVector(typ, 0)
			s.vectors[v].parts = parts
		} else if x, ok := f.Bits(v); ok {
			s.vectors[v] = s.uniform(typ, s.ConstBits(typ.Elem.Vector(registerLanes(s.t, typ)), x))
		} else if f.IsConst(v) {
			x := &vector{typ: typ, anyOrder: true}
			for lanes := range slices.Chunk(f.Lanes(v), registerLanes(s.t, typ)) {
				x.parts = append(x.parts, s.ConstLanes(typ.Elem, lanes))
			}
			s.vectors[v] = x
		} else if f.Op(v) == ir.Splat {
			s.vectors[v] = s.uniform(typ, s.c.Get(v))
		} else {
			s.vectors[v] = s.newVector(typ, 1)
			s.vectors[v].parts[0] = s.c.Get(v)
		}
	}
	return s.vectors[v]
}

func (s *splitter) compute(v ir.Value) *vector {
	f, in := s.src, s.src.At(v)
	typ := in.Type
	switch {
	case in.Op == ir.Splat:
		return s.uniform(typ, s.Splat(s.c.Get(in.Args[0]), registerLanes(s.t, typ)))
	case isMask(typ) && !in.Op.IsCompare():
		return s.computeMask(v)
	case in.Op == ir.Bitcast && !f.Type(in.Args[0]).IsVector():
		return &vector{typ: typ, parts: []ir.Value{s.Bitcast(typ.Elem, s.c.Get(in.Args[0]))}}
	}
	x := s.vector(in.Args[0])
	switch in.Op {
	case ir.Bitcast:
		return s.reinterpret(x, typ)
	case ir.Shuffle:
		if out := s.inRuns(v, x, s.vector(in.Args[1])); out != nil {
			return out
		}
		return s.shuffle(typ, x, s.vector(in.Args[1]), f.Order(v))
	case ir.Narrow:
		return s.resized(x, typ, 0, origin{})
	case ir.ShrU:
		if by, _ := f.Int(in.Args[1]); s.fields[v] {
			return s.resized(x, typ, -int(by)/8, zeroByte)
		}
	case ir.ZExt, ir.SExt:
		if s.unpacks[v] {
			return s.unpack(x, typ)
		}
		return s.extend(in, x)
	case ir.PackSatS, ir.PackSatU:
		return s.pack(in, x, s.vector(in.Args[1]))
	case ir.Insert:
		order := s.orderOf(x)
		parts, n := slices.Clone(s.registers(x, order)), registerLanes(s.t, typ)
		k := order.place(int(in.Imm))
		parts[k/n] = s.Insert(parts[k/n], s.c.Get(in.Args[1]), k%n)
		return &vector{typ: typ, parts: parts, order: order}
	case ir.Lookup, ir.Permute:
		table, index := s.registers(x, nil)[0], s.vector(in.Args[1])
		out := &vector{typ: typ, order: s.orderOf(index)}
		for _, part := range s.registers(index, out.order) {
			out.parts = append(out.parts, s.Do(in.Op, table, part))
		}
		return out
	}
	// To the ops that add neighbours, each group of lanes is one lane.
	operands := make([]*vector, 0, ir.MaxArgs)
	for _, arg := range f.Args(v) {
		x := s.vector(arg)
		if x.typ.Lanes() != typ.Lanes() {
			x = s.reinterpret(x, typ)
		}
		operands = append(operands, x)
	}
	return s.lanewise(in, operands...)
}

func (s *splitter) lanewise(in *ir.Instr, operands ...*vector) *vector {
	return s.inPieces(in, min(registerLanes(s.t, in.Type), registerLanes(s.t, operands[0].typ)), operands...)
}

// inPieces computes a lanewise op that many lanes at a time.
func (s *splitter) inPieces(in *ir.Instr, lanes int, operands ...*vector) *vector {
	out := s.newVector(in.Type, in.Type.Lanes()/lanes)
	out.order = s.commonOrder(operands...)
	var pieces [ir.MaxArgs][]ir.Value
	for i, x := range operands {
		pieces[i] = s.pieces(x, out.order, lanes)
	}
	for k := range out.parts {
		part := *in
		part.Type = in.Type.Elem.Vector(lanes)
		for i := range operands {
			part.Args[i] = s.Bitcast(s.src.Type(in.Args[i]).Elem, pieces[i][k])
		}
		out.parts[k] = s.Emit(part)
	}
	out.isUniform = !slices.ContainsFunc(operands, func(x *vector) bool { return !x.isUniform })
	out.anyOrder = out.isUniform
	return out
}

func (s *splitter) access(v ir.Value) {
	f, in := s.src, s.src.At(v)
	typ := f.Accessed(v)
	lanes := registerLanes(s.t, typ)
	var order laneOrder
	index := f.Type(in.Args[ir.ArgIndex])
	switch {
	case isGather(f, v):
		lanes, order = min(lanes, registerLanes(s.t, index)), s.orderOf(s.vector(in.Args[ir.ArgIndex]))
	case index.IsVector(): // where lanes collide, their order matters
		lanes = min(lanes, registerLanes(s.t, index))
	case f.Type(in.Args[ir.ArgMask]).IsVector():
	case in.Op == ir.Load:
		if !s.t.Widens {
			lanes = min(lanes, max(int(s.loadLanes[v]), 2))
		}
	default:
		if x := s.vector(in.Args[ir.ArgValue]); x.parts != nil && x.order == nil && !x.isUniform {
			lanes = s.Type(x.parts[0]).Lanes()
		}
	}
	var pieces [ir.MaxArgs][]ir.Value
	for i, x := range in.Args {
		if f.Type(x).IsVector() {
			pieces[i] = s.pieces(s.vector(x), order, lanes)
		} else {
			pieces[i] = slices.Repeat([]ir.Value{s.c.Get(x)}, typ.Lanes()/lanes)
		}
	}
	out := &vector{typ: typ, order: order}
	for k := range typ.Lanes() / lanes {
		part := *in
		for i := range part.Args {
			part.Args[i] = pieces[i][k]
		}
		if in.Op == ir.Load {
			part.Type = typ.Elem.Vector(lanes)
		}
		if !index.IsVector() {
			part.Imm += int64(k * lanes * typ.Elem.Size())
		}
		out.parts = append(out.parts, s.Emit(part))
	}
	s.vectors[v] = out
}
