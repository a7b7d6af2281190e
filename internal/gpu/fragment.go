package gpu

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/weftsimd/weft/internal/ir"
)

// A batch of pixels is a strip of square blocks, side by side, each stored row by row. So any number
// of lanes covers a compact patch, whose pixels tend to take the same branches, and the pixels of a
// 2x2 quad are peers.
//
//	 0  1  2  3  16 17 ...
//	 4  5  6  7  20 21
//	 8  9 10 11  24 25
//	12 13 14 15  28 29
const (
	blockSide  = 4
	blockSize  = blockSide * blockSide
	stripWidth = batchSize / blockSide
)

// The input planes of a fragment shader hold each pixel's column and row in the strip, as floats.
const (
	columnPlane = iota
	rowPlane
)

// The output planes hold the colour, in one or four, and whether the pixel was kept.
const (
	keptPlane      = 4
	fragmentPlanes = keptPlane + 1
)

// helperTrips is how many trips round loops a discarded pixel makes for its neighbours' sake.
// It has to stop some time, as discarding may have been its only way out.
const helperTrips = 1 << 10

// A fragment is the part of an Emitter that only fragment shaders use.
type fragment struct {
	body    ir.Value // the block that a pixel leaves when it stops running
	helps   bool     // discarded pixels must go on running
	demoted ir.Var
	trips   ir.Var // made while demoted
	colour  [4]ir.Value
}

// usesQuads reports whether a pixel may look at its neighbours.
func (m *Module) usesQuads(v Variant) bool {
	return m.Derivatives || slices.ContainsFunc(v.Samplers, func(s Sampler) bool { return s.Filter == Mipmap })
}

func (e *Emitter) beginFragment() {
	e.helps = e.module.usesQuads(e.variant)
	e.colour = [4]ir.Value{e.F32(0), e.F32(0), e.F32(0), e.F32(1)}
	e.body = e.Block()
	e.demoted, e.trips = e.NewVar("discarded", e.Bool(false)), e.NewVar("trips", e.I32(0))
}

func (e *Emitter) endFragment() {
	e.BreakIf(e.Get(e.demoted), 0, e.body)
	packed := e.I32(0)
	for c, x := range e.colour {
		if e.Type(x).Elem.IsInt() {
			x = e.Convert(ir.IToF, ir.F32, x)
		}
		if x = e.Convert(ir.FConv, ir.F32, x); e.variant.FloatColour {
			e.Store(e.plane("colour", e.out, c), x, ir.None)
			continue
		}
		if cpu.IsBigEndian {
			c = len(e.colour) - 1 - c
		}
		packed = e.Do(ir.Or, packed, e.DoConst(ir.Shl, e.toByte(x), int64(8*c)))
	}
	if !e.variant.FloatColour {
		e.Store(e.plane("colour", e.out, 0), packed, ir.None)
	}
	if e.module.Discards {
		e.Store(e.plane("kept", e.out, keptPlane), e.I32(1), ir.None)
	}
	e.End()
}

func (e *Emitter) toByte(x ir.Value) ir.Value {
	return e.FastToInt(ir.I32, e.Do(ir.FMA, e.Saturate(x), e.F32(255), e.F32(0.5)))
}

// Saturate clamps a float to the range from 0 to 1. NaN becomes 0.
func (e *Emitter) Saturate(x ir.Value) ir.Value {
	t := e.Type(x)
	return e.clamp(x, e.Zero(t), e.ConstFloat(t, 1))
}

// clamp gives lo for a NaN.
func (e *Emitter) clamp(x, lo, hi ir.Value) ir.Value {
	return e.Do(ir.FLesser, e.Do(ir.FGreater, x, lo), hi)
}

// position returns the pixel's distance from the left edge (axis 0) or from the top or bottom
// (axis 1), to the point that is so far into it.
func (e *Emitter) position(axis int, fromBottom bool, into float64) ir.Value {
	var a arguments
	offset, origin := e.fixedLoad(ir.F32, e.plane("position", e.in, columnPlane)), e.argument(ir.F32, unsafe.Offsetof(a.left))
	if axis == 1 {
		offset, origin = e.fixedLoad(ir.F32, e.plane("position", e.in, rowPlane)), e.argument(ir.F32, unsafe.Offsetof(a.top))
		if fromBottom {
			return e.Do(ir.FSub, e.Do(ir.FAdd, e.Do(ir.FSub, e.extent(1), origin), e.F32(into-1)), offset)
		}
	}
	return e.Do(ir.FAdd, e.Do(ir.FAdd, origin, e.F32(into)), offset)
}

// extent returns the picture's width (axis 0) or height.
func (e *Emitter) extent(axis int) ir.Value {
	var a arguments
	return e.argument(ir.F32, [...]uintptr{unsafe.Offsetof(a.width), unsafe.Offsetof(a.height)}[axis])
}

// FragCoord returns a component of the pixel's window position, an F32. Its z is 0.5 and its w is 1.
func (e *Emitter) FragCoord(component int) ir.Value {
	switch {
	case component >= 2:
		return e.F32(float64(component-1) / 2)
	case e.module.Corners:
		return e.position(component, e.module.LowerLeft, 0)
	}
	return e.position(component, e.module.LowerLeft, 0.5)
}

// varying returns a component of what any input of a fragment shader is: (s, t, 0, 1), where s and t
// run from 0 at the picture's bottom left to 1 at its top right. Integers are zero.
func (e *Emitter) varying(elem ir.Elem, component int) ir.Value {
	switch {
	case elem.IsInt() || component == 2 || component > 3:
		return e.Zero(elem.Scalar())
	case component == 3:
		return e.ConstFloat(elem.Scalar(), 1)
	}
	return e.Convert(ir.FConv, elem, e.Do(ir.FDiv, e.position(component, true, 0.5), e.extent(component)))
}

// Discard drops the pixel if cond is true. It stops running, unless its neighbours may need it.
func (e *Emitter) Discard(cond ir.Value) {
	if e.helps {
		e.Demote(cond)
		return
	}
	e.BreakIf(cond, 0, e.body)
}

// Demote drops the pixel if cond is true, but lets it go on running.
func (e *Emitter) Demote(cond ir.Value) { e.Set(e.demoted, e.Do(ir.Or, e.Get(e.demoted), cond)) }

// IsHelper returns a Bool that says whether the pixel has been dropped.
func (e *Emitter) IsHelper() ir.Value { return e.Get(e.demoted) }

// BeginTrip must be called at the start of the body of each loop. It ends the loops of dropped pixels.
func (e *Emitter) BeginTrip() {
	if e.module.Stage != Fragment || !e.module.Discards || !e.helps {
		return
	}
	e.Set(e.trips, e.Do(ir.Add, e.Get(e.trips), e.Do(ir.Select, e.IsHelper(), e.I32(1), e.I32(0))))
	e.BreakIf(e.Do(ir.And, e.IsHelper(), e.Do(ir.LtS, e.I32(helperTrips), e.Get(e.trips))), 0, e.body)
}

// DDX returns the float x in the right pixel of the quad's row, less x in the left one.
func (e *Emitter) DDX(x ir.Value) ir.Value { return e.difference(x, 1, 1) }

// DDY returns x in the pixel of the quad's column that is lower in the picture, less x in the upper one.
func (e *Emitter) DDY(x ir.Value) ir.Value { return e.difference(x, blockSide, blockSide) }

// difference subtracts x in the peer that has no bit of mask set from x in the peer a step further on.
func (e *Emitter) difference(x ir.Value, mask, step int) ir.Value {
	return e.Do(ir.FSub, e.Peer(x, mask, step), e.Peer(x, mask, 0))
}
