package spirv

import (
	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// A typ is a type, with a layout in memory. That is packed, unless laidOut has made it.
type typ struct {
	kind   typeKind
	id     uint32
	scalar gpu.Type // of a scalar, vector or matrix
	elem   ir.Elem  // likewise; otherwise Void

	part          *typ // of a vector, matrix or array, or what a pointer points to
	count, stride int  // of the parts; the stride is in words
	members       []member

	leaves, words, depth int
	longest              int  // the most elements that an array within it has
	opaque               bool // it is, or holds, something other than numbers
	shape                imageShape

	elems []ir.Elem // of the leaves, once they have been asked for
}

type typeKind uint8

const (
	void typeKind = iota
	scalar
	vector
	matrix
	array
	structure
	pointer
	image
	sampler
)

// A member is part of a structure, from a word and a leaf on.
type member struct {
	*typ
	word, leaf int
}

// isList reports whether a type is parts that are all alike.
func (ty *typ) isList() bool { return vector <= ty.kind && ty.kind <= array }

// child returns part or member k, if there is one.
func (ty *typ) child(k uint64) (member, bool) {
	switch {
	case ty.isList() && k < uint64(ty.count):
		return member{ty.part, int(k) * ty.stride, int(k) * ty.part.leaves}, true
	case k < uint64(len(ty.members)):
		return ty.members[k], true
	}
	return member{}, false
}

// each visits the leaves of a value that starts at a word.
func (ty *typ) each(word int, visit func(word int, elem ir.Elem)) {
	switch {
	case ty.isList():
		for k := range ty.count {
			ty.part.each(word+k*ty.stride, visit)
		}
	case ty.kind == structure:
		for _, m := range ty.members {
			m.each(word+m.word, visit)
		}
	case ty.kind == scalar:
		visit(word, ty.elem)
	case ty.kind != void: // the index of a reference
		visit(word, ir.I32)
	}
}

// elems returns the types of the leaves.
func (t *translator) elems(ty *typ) []ir.Elem {
	if t.spend(ty.leaves); ty.elems == nil {
		t.spend(ty.leaves * ty.depth)
		ty.each(0, func(_ int, elem ir.Elem) { ty.elems = append(ty.elems, elem) })
	}
	return ty.elems
}

func (t *translator) zeros(ty *typ) []ir.Value {
	elems := t.elems(ty)
	leaves := make([]ir.Value, len(elems))
	for i, elem := range elems {
		leaves[i] = t.Zero(elem.Scalar())
	}
	return leaves
}

// typeOf returns the type that an instruction declares.
func (t *translator) typeOf(in *instruction) *typ {
	ty := t.values[in.number].typ
	if in.role != typeName || ty == nil {
		t.wrong("%%%d is not a type that has been declared", in.id)
	}
	return ty
}

func voidType(*translator) *typ { return &typ{} }

func boolType(*translator) *typ {
	return &typ{kind: scalar, scalar: gpu.Bool, elem: ir.Bool, leaves: 1, words: 1}
}

func (t *translator) numberType(narrow, wide gpu.Type) *typ {
	bits := t.in.literals[0]
	if bits == 64 {
		narrow = wide
	} else if bits != 32 {
		t.refuse(t.in, "%s of %d bits is not supported: numbers have 32 or 64", t.in.name, bits)
	}
	return &typ{kind: scalar, scalar: narrow, elem: narrow.Elem(), leaves: 1, words: narrow.Words()}
}

func intType(t *translator) *typ {
	if t.in.literals[1] == 0 {
		return t.numberType(gpu.Uint32, gpu.Uint64)
	}
	return t.numberType(gpu.Int32, gpu.Int64)
}

func floatType(t *translator) *typ { return t.numberType(gpu.Float32, gpu.Float64) }

func vectorType(t *translator) *typ { return t.shortList(vector) }
func matrixType(t *translator) *typ { return t.shortList(matrix) }

func (t *translator) shortList(kind typeKind) *typ {
	part, count := t.typeOf(t.in.operands[0]), t.in.literals[0]
	if part.kind != kind-1 || count < 2 || count > 4 {
		t.wrong("a vector is 2 to 4 scalars, and a matrix 2 to 4 vectors")
	}
	ty := t.listOf(kind, part, uint64(count), uint64(part.words))
	ty.scalar, ty.elem = part.scalar, part.elem
	return ty
}

func arrayType(t *translator) *typ {
	part, length := t.typeOf(t.in.operands[0]), t.get(t.in.operands[1])
	if length.kind != scalar || !length.elem.IsInt() {
		t.wrong("its length is not an integer")
	}
	count, _ := t.Bits(length.leaves[0])
	if part.kind == void || count == 0 {
		t.wrong("the array is empty")
	}
	ty := t.listOf(array, part, count, uint64(part.words))
	ty.longest = max(ty.longest, ty.count)
	return ty
}

func (t *translator) listOf(kind typeKind, part *typ, count, stride uint64) *typ {
	t.checkSize(max(count, stride))
	t.checkSize(max(count*uint64(part.leaves), (count-1)*stride+uint64(part.words)))
	return &typ{
		kind: kind, part: part, count: int(count), stride: int(stride), longest: part.longest, opaque: part.opaque,
		leaves: int(count) * part.leaves, words: int((count-1)*stride) + part.words, depth: part.depth + 1,
	}
}

func (t *translator) checkSize(words uint64) {
	if words > gpu.MaxUniformWords {
		t.refuse(t.in, "a type is larger than the limit of %d words", gpu.MaxUniformWords)
	}
}

func structType(t *translator) *typ {
	ty := &typ{kind: structure}
	for _, in := range t.in.operands {
		t.addMember(ty, t.typeOf(in), uint64(ty.words))
	}
	return ty
}

func (t *translator) addMember(ty, m *typ, word uint64) {
	if m.kind == void {
		t.wrong("a member has no value")
	}
	t.checkSize(max(word+uint64(m.words), uint64(ty.leaves+m.leaves)))
	ty.members = append(ty.members, member{m, int(word), ty.leaves})
	ty.leaves, ty.words, ty.depth = ty.leaves+m.leaves, max(ty.words, int(word)+m.words), max(ty.depth, m.depth+1)
	ty.longest, ty.opaque = max(ty.longest, m.longest), ty.opaque || m.opaque
}

// referenceType makes a type whose values name part of a variable. The one leaf is its index.
func referenceType(kind typeKind) *typ { return &typ{kind: kind, leaves: 1, words: 1, opaque: true} }

func pointerType(t *translator) *typ {
	ty := referenceType(pointer)
	ty.part = t.typeOf(t.in.operands[0])
	return ty
}

func samplerType(*translator) *typ { return referenceType(sampler) }

// sampledImageType is the image's own, since a texture comes with its way of being sampled.
func sampledImageType(t *translator) *typ {
	ty := *t.typeOf(t.in.operands[0])
	if ty.kind != image {
		t.wrong("it is not of an image")
	}
	return &ty
}

// laidOut returns ty with the offsets and strides that its decorations give. Those of a matrix are
// on the member that holds it. What has none stays packed.
func (t *translator) laidOut(ty *typ, holder target) *typ {
	t.spend(16)
	words := func(at target, name string, packed int) uint64 {
		bytes, ok := t.decorated(at, name)
		if !ok {
			return uint64(packed)
		} else if bytes%4 != 0 {
			t.wrong("the %s of %d is not a multiple of 4", name, bytes)
		}
		return uint64(bytes / 4)
	}
	var out *typ
	switch ty.kind {
	case matrix:
		column, size := *ty.part, ty.part.part.words
		stride := words(holder, "MatrixStride", column.words)
		if t.has(holder, "RowMajor") {
			spread := t.listOf(vector, column.part, uint64(column.count), stride)
			column.stride, column.words, stride = spread.stride, spread.words, uint64(size)
		}
		out = t.listOf(matrix, &column, uint64(ty.count), stride)
	case array:
		part := t.laidOut(ty.part, holder)
		out = t.listOf(array, part, uint64(ty.count), words(target{ty.id, whole}, "ArrayStride", part.words))
	case structure:
		out = &typ{kind: structure}
		for i, m := range ty.members {
			at := target{ty.id, uint32(i)}
			t.addMember(out, t.laidOut(m.typ, at), words(at, "Offset", out.words))
		}
	default:
		return ty
	}
	out.id, out.scalar, out.elem = ty.id, ty.scalar, ty.elem
	return out
}
