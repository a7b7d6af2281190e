package gpu

import (
	"cmp"
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// A Lookup says where to sample a texture. What it leaves out is None.
type Lookup struct {
	Texture int
	Coord   [2]ir.Value // F32s that run from 0 to 1; a one-dimensional texture has only the first
	Texels  bool        // they count texels instead, and only the first level is used
	Offset  [2]ir.Value // I32s: texels to add

	// The level of detail is Level, or else comes from the derivatives of Coord, or else, in a fragment
	// shader, from its neighbours. Bias is added to it. All are F32s.
	Level, Bias ir.Value
	DX, DY      [2]ir.Value
}

// A Shape is what an instruction takes a texture to be.
type Shape struct {
	Axes   int
	Texels bool // coordinates count them
}

// The shapes.
var (
	Line      = Shape{Axes: 1}
	Plane     = Shape{Axes: 2}
	Rectangle = Shape{Axes: 2, Texels: true}
)

// Project divides the coordinates of a lookup by q.
func (e *Emitter) Project(l Lookup, q ir.Value) Lookup {
	for axis, x := range l.Coord {
		if x != ir.None {
			l.Coord[axis] = e.Do(ir.FDiv, x, q)
		}
	}
	return l
}

// A Colour is red, green, blue and alpha, as F32s.
type Colour = [4]ir.Value

// A sampling emits the reads of one texture.
type sampling struct {
	*Emitter
	Sampler
	Lookup
	words ir.Value
}

func (e *Emitter) sampling(l Lookup) sampling {
	return sampling{e, e.variant.Samplers[l.Texture], l, e.textures[l.Texture]}
}

// Sample returns the filtered colour of a texture.
func (e *Emitter) Sample(l Lookup) Colour {
	s := e.sampling(l)
	if !s.hasLevels() {
		return s.scaled(s.filter(s.level(e.I32(0))))
	}
	detail := s.clampDetail(s.detail())
	whole := e.Do(ir.Floor, detail)
	part, first := e.Do(ir.FSub, detail, whole), e.FastToInt(ir.I32, whole)
	fine := s.filter(s.level(first))
	return s.scaled(Colour(e.IfElse(e.Do(ir.FLt, e.F32(0), part), 0, func() []ir.Value {
		blend := s.mix(fine, s.filter(s.level(e.Do(ir.MinS, e.DoConst(ir.Add, first, 1), s.lastLevel()))), part)
		return blend[:]
	}, func() []ir.Value { return fine[:] })))
}

// Detail returns the level of detail that Sample would use, and what that is before it is clamped.
func (e *Emitter) Detail(l Lookup) (used, computed ir.Value) {
	s := e.sampling(l)
	computed = s.detail()
	return s.clampDetail(computed), computed
}

// Gather returns one channel, which an I32 chooses, of the four texels that a linear filter would
// blend in the first level: the upper left, upper right, lower right and lower left.
func (e *Emitter) Gather(l Lookup, channel ir.Value) (out [4]ir.Value) {
	s := e.sampling(l)
	lv := s.level(e.I32(0))
	corner, _ := s.corner(lv)
	upper, above := s.above(lv, corner)
	for i, texel := range []Colour{upper.texel(above, 0), upper.texel(above, 1), s.texel(corner, 1), s.texel(corner, 0)} {
		texel = s.scaled(texel)
		out[i] = texel[0]
		for c := 1; c < len(texel); c++ {
			out[i] = e.Do(ir.Select, e.DoConst(ir.Eq, e.DoConst(ir.And, channel, 3), int64(c)), texel[c], out[i])
		}
	}
	return out
}

// Fetch returns one texel, or zeros if there is none there. The coordinates and the level are I32s.
func (e *Emitter) Fetch(l Lookup) Colour {
	s := e.sampling(l)
	lv, inside := s.level(s.clampLevel(s.wholeLevel())), e.Do(ir.LeU, s.wholeLevel(), s.lastLevel())
	var at [2]ir.Value
	for axis := range at {
		k := e.Do(ir.Add, cmp.Or(l.Coord[axis], e.I32(0)), cmp.Or(l.Offset[axis], e.I32(0)))
		inside, at[axis] = e.Do(ir.And, inside, e.Do(ir.LtU, k, lv.size[axis])), e.Do(ir.MinU, k, lv.size[axis])
	}
	colour := s.scaled(s.texel(s.index(lv, at), 0))
	for c, x := range colour {
		colour[c] = e.Do(ir.Select, inside, x, e.F32(0))
	}
	return colour
}

// Size returns, as I32s, the width and height of the level that an I32 gives, and how many levels there are.
func (e *Emitter) Size(l Lookup) (width, height, levels ir.Value) {
	s := e.sampling(l)
	lv := s.level(s.clampLevel(s.wholeLevel()))
	return lv.size[0], lv.size[1], e.DoConst(ir.Add, s.lastLevel(), 1)
}

// wholeLevel ignores the level of a rectangle, which has only one.
func (s sampling) wholeLevel() ir.Value {
	if s.Texels || s.Level == ir.None {
		return s.I32(0)
	}
	return s.Level
}

func (s sampling) hasLevels() bool { return s.Filter == Mipmap && !s.Texels }

func (s sampling) header(word int64) ir.Value {
	return s.fixedLoad(ir.I32, ir.Address{Buffer: s.words, Offset: word * wordSize})
}

func (s sampling) lastLevel() ir.Value {
	if !s.hasLevels() {
		return s.I32(0)
	}
	return s.header(lastLevelWord)
}

func (s sampling) clampLevel(level ir.Value) ir.Value { return s.Do(ir.MinU, level, s.lastLevel()) }

func (s sampling) clampDetail(detail ir.Value) ir.Value {
	return s.clamp(detail, s.F32(0), s.float(s.lastLevel()))
}

func (s sampling) float(x ir.Value) ir.Value { return s.Convert(ir.IToF, ir.F32, x) }

// detail returns the logarithm of how many texels lie between neighbouring pixels.
func (s sampling) detail() ir.Value {
	detail := s.Level
	switch {
	case detail != ir.None:
	case s.DX[0] == ir.None && s.module.Stage != Fragment:
		detail = s.F32(0)
	default:
		longest := s.Do(ir.FGreater, s.squaredStep(s.DX, 1), s.squaredStep(s.DY, blockSide))
		detail = s.Do(ir.FMul, s.roughLog2(longest), s.F32(0.5))
	}
	if s.Bias != ir.None {
		detail = s.Do(ir.FAdd, detail, s.Bias)
	}
	return detail
}

// squaredStep returns the squared length, in texels, of a derivative of the coordinates. If none is
// given, it is the one towards the peer a step away, and the same for a whole quad.
func (s sampling) squaredStep(derivative [2]ir.Value, step int) (sum ir.Value) {
	for axis, d := range derivative {
		if s.Coord[axis] == ir.None {
			break
		}
		if d == ir.None {
			d = s.difference(s.Coord[axis], 1|blockSide, step)
		}
		if !s.Texels {
			d = s.Do(ir.FMul, d, s.float(s.header(widthWord+int64(axis))))
		}
		if axis == 0 {
			sum = s.Do(ir.FMul, d, d)
		} else {
			sum = s.Do(ir.FMA, d, d, sum)
		}
	}
	return sum
}

// roughLog2 is exact at powers of two, and within 0.001 between them. It is finite for any x.
func (s sampling) roughLog2(x ir.Value) ir.Value {
	const fractionBits, bias = 23, 127
	// A NaN counts as infinite, since its bits differ between back ends.
	bits := s.Bitcast(ir.I32, s.Do(ir.FLesser, x, s.F32(math.Inf(1))))
	exponent := s.float(s.DoConst(ir.Sub, s.DoConst(ir.ShrS, bits, fractionBits), bias))
	m := s.Do(ir.FMul, s.float(s.DoConst(ir.And, bits, 1<<fractionBits-1)), s.F32(1.0/(1<<fractionBits)))
	return s.Do(ir.FMA, s.Do(ir.FMA, s.Do(ir.FMA, m, s.F32(0.1564), s.F32(-0.5773)), m, s.F32(1.4209)), m, exponent)
}

// A placedLevel says, in I32s, where a level's texels are.
type placedLevel struct {
	size         [2]ir.Value
	start, pitch ir.Value // in words
}

// level finds a level that exists.
func (s sampling) level(n ir.Value) (lv placedLevel) {
	n = s.DoConst(ir.And, n, maxLevels-1)
	for axis := range lv.size {
		lv.size[axis] = s.DoConst(ir.MaxS, s.Do(ir.ShrU, s.header(widthWord+int64(axis)), n), 1)
	}
	starts := s.Span("levels", s.words, s.I64(startWords*wordSize), s.I64(headerWords*wordSize))
	entry := ir.Address{Buffer: starts, Index: s.Convert(ir.ZExt, ir.I64, n), Scale: wordSize, Offset: startWords * wordSize}
	lv.start = s.fixedLoad(ir.I32, entry)
	lv.pitch = s.DoConst(ir.Mul, s.DoConst(ir.Add, lv.size[0], 2), int64(s.texelWords()))
	return lv
}

// index returns the first word of a texel, which may be in the border.
func (s sampling) index(lv placedLevel, at [2]ir.Value) ir.Value {
	column := s.Do(ir.Add, s.DoConst(ir.Mul, at[0], int64(s.texelWords())), lv.start)
	return s.Do(ir.Add, s.Do(ir.Mul, at[1], lv.pitch), column)
}

// wrap brings any x, even a NaN, into the range from 0 to size.
func (s sampling) wrap(x, size ir.Value) ir.Value {
	modulo := func(period ir.Value) ir.Value {
		times := s.Do(ir.Floor, s.Do(ir.FDiv, x, period))
		return s.Do(ir.FSub, x, s.Do(ir.FMul, times, period))
	}
	switch s.Wrap {
	case Repeat:
		x = modulo(size)
	case Mirror:
		x = s.Do(ir.FSub, size, s.Do(ir.FAbs, s.Do(ir.FSub, modulo(s.Do(ir.FAdd, size, size)), size)))
	}
	return s.clamp(x, s.F32(0), size)
}

// inTexels returns a coordinate, with its offset, in the texels of a level of that size.
func (s sampling) inTexels(axis int, size ir.Value) ir.Value {
	x := s.Coord[axis]
	if !s.Texels {
		x = s.Do(ir.FMul, x, size)
	}
	if s.Offset[axis] != ir.None {
		x = s.Do(ir.FAdd, x, s.float(s.Offset[axis]))
	}
	return x
}

// corner returns the index of the lower left of the four texels around the sample, and how far the
// sample is towards the others.
func (s sampling) corner(lv placedLevel) (index ir.Value, towards [2]ir.Value) {
	at := [2]ir.Value{s.I32(0), s.I32(0)}
	for axis, x := range s.Coord {
		if x == ir.None {
			break
		}
		size := s.float(lv.size[axis])
		if s.Texels || s.Offset[axis] != ir.None {
			x = s.Do(ir.FSub, s.wrap(s.inTexels(axis, size), size), s.F32(0.5))
		} else { // wrapping first saves a division
			x = s.Do(ir.FMA, s.wrap(x, s.F32(1)), size, s.F32(-0.5))
		}
		whole := s.Do(ir.Floor, x)
		at[axis], towards[axis] = s.FastToInt(ir.I32, whole), s.Do(ir.FSub, x, whole)
	}
	return s.index(lv, at), towards
}

// filter returns the sample from one level, not yet scaled.
func (s sampling) filter(lv placedLevel) Colour {
	if s.Filter == Nearest {
		at := [2]ir.Value{s.I32(0), s.I32(0)}
		for axis, x := range s.Coord {
			if size := s.float(lv.size[axis]); x != ir.None {
				centre := s.Do(ir.FAdd, s.Do(ir.Floor, s.inTexels(axis, size)), s.F32(0.5))
				at[axis] = s.FastToInt(ir.I32, s.wrap(centre, size))
			}
		}
		return s.texel(s.index(lv, at), 0)
	}
	corner, towards := s.corner(lv)
	row := func(s sampling, index ir.Value) Colour {
		return s.mix(s.texel(index, 0), s.texel(index, 1), towards[0])
	}
	if s.Coord[1] == ir.None {
		return row(s, corner)
	}
	return s.mix(row(s, corner), row(s.above(lv, corner)), towards[1])
}

// above returns how to reach the texel above the one at an index. Where all lanes use one level, it
// moves the texture instead of the index, whose lanes then need taking apart only once.
func (s sampling) above(lv placedLevel, index ir.Value) (sampling, ir.Value) {
	if s.hasLevels() {
		return s, s.Do(ir.Add, index, lv.pitch)
	}
	s.words = s.Do(ir.PtrAdd, s.words, s.DoConst(ir.Mul, s.Convert(ir.ZExt, ir.I64, lv.pitch), wordSize))
	return s, index
}

func (s sampling) mix(from, to Colour, part ir.Value) Colour {
	for c, x := range from {
		from[c] = s.Do(ir.FMA, s.Do(ir.FSub, to[c], x), part, x)
	}
	return from
}

// texel reads the texel that is so many to the right of an index. A byte of colour stays where it is
// in its word, which saves a shift; scaled makes up for that after filtering.
func (s sampling) texel(index ir.Value, right int) (colour Colour) {
	offset := int64(right * s.texelWords() * wordSize)
	at := ir.Address{Buffer: s.words, Index: s.Convert(ir.SExt, ir.I64, index), Scale: wordSize, Offset: offset}
	for c := range colour {
		switch {
		case s.Float:
			colour[c] = s.fixedLoad(ir.F32, at.Plus(int64(c*wordSize)))
		case c == alpha:
			colour[c] = s.float(s.DoConst(ir.ShrU, s.fixedLoad(ir.I32, at), 8*alpha))
		default:
			colour[c] = s.float(s.DoConst(ir.And, s.fixedLoad(ir.I32, at), 0xff<<(8*c)))
		}
	}
	return colour
}

const alpha = 3

func (s sampling) scaled(colour Colour) Colour {
	for c, x := range colour {
		if !s.Float {
			colour[c] = s.Do(ir.FMul, x, s.F32(1/float64(int(0xff)<<(8*(c%alpha)))))
		}
	}
	return colour
}
