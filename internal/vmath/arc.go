package vmath

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

func (e *emitter) asin(x value) value {
	arc, folded := e.foldedAsin(x)
	return e.timesSignOf(e.choose(folded, e.fma(arc, e.num(-2), e.num(math.Pi/2)), arc), x)
}

func (e *emitter) acos(x value) value {
	arc, folded := e.foldedAsin(x)
	arc = e.timesSignOf(arc, x)
	end := e.choose(e.less(x, e.num(0)), e.num(math.Pi), e.num(0))
	return e.choose(folded, e.fma(arc, e.num(2), end), e.sub(e.num(math.Pi/2), arc))
}

// foldedAsin returns asin|x| up to 1/2. Beyond that it is folded, and returns
// the arcsine of √((1-|x|)/2), which is half of acos|x|.
func (e *emitter) foldedAsin(x value) (arc, folded value) {
	a, half := e.abs(x), e.num(0.5)
	folded = e.less(half, a)
	z := e.b.Do(ir.FLesser, e.mul(a, a), e.fma(a, e.num(-0.5), half))
	return e.oddPoly(e.choose(folded, e.sqrt(z), a), z, asinPoly), folded
}

func (e *emitter) atan(x value) value {
	slope, steep := e.octant(e.abs(x), e.num(1))
	return e.timesSignOf(e.quadrantAngle(slope, steep), x)
}

func (e *emitter) atan2(y, x value) value {
	rise, run := e.abs(y), e.abs(x)
	slope, steep := e.octant(rise, run)
	slope = e.rarely(e.isNaN(slope), slope, func() value {
		// Two zeros lie along the axis, and two infinities along the diagonal.
		return e.choose(e.equal(rise, run), e.atMost(rise, 1), slope)
	})
	arc := e.quadrantAngle(slope, steep)
	return e.timesSignOf(e.choose(e.topBitSet(e.bits(x)), e.sub(e.num(math.Pi), arc), arc), y)
}

// octant returns the lesser of rise and run over the greater, and whether rise is the greater.
// The order of the operands lets a NaN in either through.
func (e *emitter) octant(rise, run value) (slope, steep value) {
	return e.div(e.b.Do(ir.FLesser, run, rise), e.b.Do(ir.FGreater, rise, run)), e.less(run, rise)
}

// quadrantAngle returns the angle, from 0 to π/2, that octant described.
func (e *emitter) quadrantAngle(slope, steep value) value {
	arc := e.oddPoly(slope, e.mul(slope, slope), atanPoly)
	return e.choose(steep, e.sub(e.num(math.Pi/2), arc), arc)
}
