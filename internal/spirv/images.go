package spirv

import (
	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// An imageShape is what an image's type says about it.
type imageShape struct {
	gpu.Shape
	unsupported string // the kind of image that it is, if so
}

var shapes = map[string]gpu.Shape{"1D": gpu.Line, "2D": gpu.Plane, "Rect": gpu.Rectangle}

func imageType(t *translator) *typ {
	const storageImage = 2
	ty, literals := referenceType(image), t.in.literals
	dimension, arrayed, multisampled, use := dimensions.name(literals[0]), literals[2], literals[3], literals[4]
	switch ty.shape.Shape = shapes[dimension]; {
	case ty.shape.Axes == 0:
		ty.shape.unsupported = "a texture of dimension " + dimension
	case arrayed != 0:
		ty.shape.unsupported = "an array texture"
	case multisampled != 0:
		ty.shape.unsupported = "a multisampled texture"
	case use == storageImage:
		ty.shape.unsupported = "a storage image"
	case t.typeOf(t.in.operands[0]).elem != ir.F32:
		ty.shape.unsupported = "an integer texture"
	}
	return ty
}

// A reading is an instruction on one texture.
type reading struct {
	operands
	gpu.Shape
	texture int
}

// textured makes the row of an instruction whose first operand is a texture. If that is chosen from an
// array at run time, each that it may be gets a branch.
func textured(signature string, read func(reading) []ir.Value) *opcode {
	return refers(signature, func(a operands) value {
		r, index := a.args[0].ref, a.args[0].leaves[0]
		var from func(k int) []ir.Value
		from = func(k int) []ir.Value {
			this := func() []ir.Value { return read(reading{a, r.to.shape.Shape, r.first + r.word + k*r.stride}) }
			if a.spend(1); k == r.count-1 {
				return this()
			}
			return a.IfElse(a.DoConst(ir.Eq, index, int64(k)), 0, this, func() []ir.Value { return from(k + 1) })
		}
		return value{typ: a.result, leaves: from(0)}
	})
}

// numbers returns the first n leaves of operand i, which must be of a given element.
func (r reading) numbers(i int, elem ir.Elem, n int) (first [2]ir.Value) {
	if i >= len(r.args) || r.args[i].elem != elem || len(r.args[i].leaves) < n {
		r.wrong("an operand is missing, or has the wrong type")
	}
	copy(first[:], r.args[i].leaves[:n])
	return first
}

// lookup gathers the coordinates and the image operands. The numbers that say where are of a given element.
func (r reading) lookup(elem ir.Elem) gpu.Lookup {
	l := gpu.Lookup{Texture: r.texture, Texels: r.Texels, Coord: r.numbers(1, elem, r.Axes)}
	if len(r.in.literals) == 0 {
		return l
	}
	i := 1
	for r.in.letters[i+1] != '#' {
		i++
	}
	next := func(elem ir.Elem, n int) [2]ir.Value {
		i++
		return r.numbers(i, elem, n)
	}
	for mask := r.in.literals[0]; mask != 0; mask &= mask - 1 {
		switch name := imageOperands.name(mask & -mask); name {
		case "Bias":
			l.Bias = next(ir.F32, 1)[0]
		case "Lod":
			l.Level = next(elem, 1)[0]
		case "Grad":
			l.DX, l.DY = next(ir.F32, r.Axes), next(ir.F32, r.Axes)
		case "Offset", "ConstOffset":
			l.Offset = next(ir.I32, r.Axes)
		default:
			r.refuse(r.in, "%s with the image operand %s is not supported", r.in.name, name)
		}
	}
	return l
}

func leavesOf(c gpu.Colour) []ir.Value { return c[:] }

func sample(r reading) []ir.Value { return leavesOf(r.Sample(r.lookup(ir.F32))) }

func sampleProjected(r reading) []ir.Value {
	r.numbers(1, ir.F32, r.Axes+1)
	return leavesOf(r.Sample(r.Project(r.lookup(ir.F32), r.args[1].leaves[r.Axes])))
}

func fetch(r reading) []ir.Value { return leavesOf(r.Fetch(r.lookup(ir.I32))) }

func gather(r reading) []ir.Value { return leavesOf(r.Gather(r.lookup(ir.F32), r.sized(2, 1)[0])) }

func querySize(r reading) []ir.Value {
	l := gpu.Lookup{Texture: r.texture, Texels: r.Texels}
	if len(r.args) > 1 {
		l.Level = r.sized(1, 1)[0]
	}
	width, height, _ := r.Size(l)
	return []ir.Value{width, height}[:r.Axes]
}

func queryLevels(r reading) []ir.Value {
	_, _, levels := r.Size(gpu.Lookup{Texture: r.texture, Texels: r.Texels})
	return []ir.Value{levels}
}

func queryDetail(r reading) []ir.Value {
	used, computed := r.Detail(r.lookup(ir.F32))
	return []ir.Value{used, computed}
}
