package tgsi

import (
	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

var targets = map[string]gpu.Shape{"1D": gpu.Line, "2D": gpu.Plane, "RECT": gpu.Rectangle}

// pair returns the channels of source i that are coordinates.
func (a operands) pair(i int) (xy [2]ir.Value) {
	copy(xy[:], a.first(i, a.in.target.Axes))
	return xy
}

// fourth returns the channel of the first source that holds a level, a bias or a divisor.
func (a operands) fourth() ir.Value { return a.at(0, 3) }

func (a operands) lookup() gpu.Lookup {
	sampler := a.in.src(len(a.in.sources) - 1)
	l := gpu.Lookup{Texture: sampler.file.registers[sampler.number].port, Coord: a.pair(0), Texels: a.in.target.Texels}
	for axis := 0; a.in.offsets != nil && axis < a.in.target.Axes; axis++ {
		l.Offset[axis] = a.value(a.in.offsets, axis, ir.I32)
	}
	return l
}

func sample(a operands) gpu.Colour { return a.Sample(a.lookup()) }

func sampleProjected(a operands) gpu.Colour { return a.Sample(a.Project(a.lookup(), a.fourth())) }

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

func fetchFromLevel(a operands) gpu.Colour {
	l := a.lookup()
	l.Level = a.fourth()
	return a.Fetch(l)
}

func fetchFromFirstLevel(a operands) gpu.Colour { return a.Fetch(a.lookup()) }

func querySize(a operands) gpu.Colour {
	l := a.lookup()
	l.Level = a.at(0, 0)
	width, height, levels := a.Size(l)
	return gpu.Colour{width, height, a.I32(0), levels}
}

func queryDetail(a operands) gpu.Colour {
	used, computed := a.Detail(a.lookup())
	return gpu.Colour{used, computed, a.F32(0), a.F32(0)}
}
