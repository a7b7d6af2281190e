package tgsi

import (
	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// A target is the shape that an instruction takes a texture to have.
type target struct {
	axes   int
	texels bool // coordinates count them
}

var targets = map[string]target{"1D": {axes: 1}, "2D": {axes: 2}, "RECT": {axes: 2, texels: true}}

// pair returns the channels of source i that are coordinates.
func (a operands) pair(i int) (xy [2]ir.Value) {
	copy(xy[:], a.first(i, a.in.target.axes))
	return xy
}

// fourth returns the channel of the first source that holds a level, a bias or a divisor.
func (a operands) fourth() ir.Value { return a.at(0, 3) }

func (a operands) lookup() gpu.Lookup {
	sampler := &a.in.src[len(a.in.src)-1]
	l := gpu.Lookup{Texture: sampler.file.registers[sampler.number].port, Coord: a.pair(0), Texels: a.in.target.texels}
	for axis := 0; a.in.offsets != nil && axis < a.in.target.axes; axis++ {
		l.Offset[axis] = a.value(a.in.offsets, axis, ir.I32)
	}
	return l
}

func sample(a operands) gpu.Colour { return a.Sample(a.lookup()) }

func sampleProjected(a operands) gpu.Colour {
	l := a.lookup()
	for axis := range a.in.target.axes {
		l.Coord[axis] = a.Do(ir.FDiv, l.Coord[axis], a.fourth())
	}
	return a.Sample(l)
}

func sampleBiased(a operands) gpu.Colour {
	l := a.lookup()
	l.Bias = a.fourth()
	return a.Sample(l)
}

func sampleLevel(a operands) gpu.Colour {
	l := a.lookup()
	l.Level = a.fourth()
	return a.Sample(l)
}

func sampleFirstLevel(a operands) gpu.Colour {
	l := a.lookup()
	l.Level = a.F32(0)
	return a.Sample(l)
}

func sampleSloped(a operands) gpu.Colour {
	l := a.lookup()
	l.DX, l.DY = a.pair(1), a.pair(2)
	return a.Sample(l)
}

func gather(a operands) gpu.Colour { return a.Gather(a.lookup(), a.at(1, 0)) }

func fetchFromLevel(a operands) gpu.Colour      { return a.fetch(a.fourth()) }
func fetchFromFirstLevel(a operands) gpu.Colour { return a.fetch(a.I32(0)) }

func (a operands) fetch(level ir.Value) gpu.Colour {
	l, at := a.lookup(), [2]ir.Value{a.I32(0), a.I32(0)}
	for axis := range a.in.target.axes {
		if at[axis] = l.Coord[axis]; l.Offset[axis] != ir.None {
			at[axis] = a.Do(ir.Add, at[axis], l.Offset[axis])
		}
	}
	return a.Fetch(l.Texture, at[0], at[1], a.levelOrFirst(level))
}

// levelOrFirst ignores the level for a rectangle, which has only one.
func (a operands) levelOrFirst(level ir.Value) ir.Value {
	if a.in.target.texels {
		return a.I32(0)
	}
	return level
}

func querySize(a operands) gpu.Colour {
	width, height, levels := a.Size(a.lookup().Texture, a.levelOrFirst(a.at(0, 0)))
	if a.in.target.texels {
		levels = a.I32(1)
	}
	return gpu.Colour{width, height, a.I32(0), levels}
}

func queryDetail(a operands) gpu.Colour {
	used, computed := a.Detail(a.lookup())
	return gpu.Colour{used, computed, a.F32(0), a.F32(0)}
}
