package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// inBlocks assembles bytes that stay in their blocks, or move as whole blocks.
// Each rule leaves fewer sources, or larger units, to the next.
func (a assembler) inBlocks(want []origin) ir.Value {
	sources, hasZeros := sourcesOf(want), slices.Contains(want, zeroByte)
	if len(sources) < 2 {
		return a.assemble(want)
	}
	if every(want, staysInBlock) && !every(want, staysInPlace) {
		if x, ok := a.byGrouping(want, sources); ok {
			return x
		}
		if x, ok := a.byPacking(want); ok {
			return x
		}
		if len(sources) > 2 || hasZeros {
			if x, ok := a.byBlending(want); ok {
				return x
			}
			if x, ok := a.byUnpacking(want, sources); ok {
				return x
			}
		}
	}
	if len(sources) == 2 && !hasZeros {
		return a.emit(want)
	}
	return a.byMerging(want, sources)
}

// fromOne assembles bytes of x and zeros. Masks and shifts run on more ports than shuffles do.
func (a assembler) fromOne(want []origin, x ir.Value) ir.Value {
	inPlace := every(want, staysInPlace)
	if a.Type(x).Size() != len(want) || inPlace && !slices.Contains(want, zeroByte) {
		return a.emit(want)
	}
	if inPlace {
		keep := make([]ir.Bits, len(want))
		for place, o := range want {
			if o != zeroByte {
				keep[place] = ir.I8.Ones()
			}
		}
		e := intOfSize(a.Type(x).Elem.Size())
		return a.Do(ir.And, a.Bitcast(e, x), a.Bitcast(e, a.ConstLanes(ir.I8, keep)))
	}
	first := slices.IndexFunc(want, func(o origin) bool { return o.reg != ir.None })
	down := want[first].at - first
	for e := ir.I16; e <= ir.I64 && e.Size() < len(want) && !a.Type(x).Elem.IsFloat(); e++ {
		if !isShift(want, x, e.Size(), down) {
			continue
		}
		if down < 0 {
			return a.DoConst(ir.Shl, a.Bitcast(e, x), int64(-8*down))
		}
		return a.DoConst(ir.ShrU, a.Bitcast(e, x), int64(8*down))
	}
	return a.emit(want)
}

// isShift reports whether want is x with each lane of the given size shifted down by that many bytes.
func isShift(want []origin, x ir.Value, size, down int) bool {
	for place, o := range want {
		gives := zeroByte
		if from := place%size + down; 0 <= from && from < size {
			gives = origin{x, place + down}
		}
		if !o.isOpen() && o != gives {
			return false
		}
	}
	return true
}

// byGrouping takes one small field of many from each source by first sorting every source by field,
// which serves the other fields too, and leaves whole words to move.
func (a assembler) byGrouping(want []origin, sources []ir.Value) (ir.Value, bool) {
	unit, fields := unitOf(want), len(sources)
	stride := unit * fields
	if unit >= wordBytes || fields < 4 || blockBytes%stride != 0 {
		return ir.None, false
	}
	groupBytes, field := blockBytes/fields, want[0].at%stride/unit
	grouped := func(at int) int {
		within := at % blockBytes
		return at - within + within%stride/unit*groupBytes + within/stride*unit + at%unit
	}
	if !every(want, func(place int, o origin) bool {
		return a.Type(o.reg).Size() == len(want) && o.at%stride/unit == field && grouped(o.at)%groupBytes == place%groupBytes
	}) {
		return ir.None, false
	}
	sorted := make([]ir.Value, fields)
	for i, x := range sources {
		bytes := make([]origin, len(want))
		for at := range bytes {
			bytes[grouped(at)] = origin{x, at}
		}
		sorted[i] = a.emit(bytes)
	}
	want = moved(want, func(_ int, o origin) origin { return origin{sorted[slices.Index(sources, o.reg)], grouped(o.at)} })
	if unitOf(want) <= unit {
		return a.byMerging(want, sourcesOf(want)), true
	}
	return a.inBlocks(want), true
}

// byPacking applies when small units fill the two halves of each block from different sources,
// and are spread out there. It widens them with zeros, often by a mask or a shift, and packs.
func (a assembler) byPacking(want []origin) (ir.Value, bool) {
	const half = blockBytes / 2
	if len(want) < blockBytes || unitOf(want) >= wordBytes {
		return ir.None, false
	}
	unit := 2
	for pair := range slices.Chunk(want, 2) {
		if pair[0].reg != ir.None && pair[1].reg != ir.None && !isRun(pair) {
			unit = 1
		}
	}
	var wide [2][]origin
	for place := 0; place < len(want); place += unit {
		side := &wide[place/half%2]
		*side = append(append(*side, want[place:][:unit]...), zeroByte, zeroByte)[:len(*side)+2*unit]
	}
	low, high := sourcesOf(wide[0]), sourcesOf(wide[1])
	if len(low) != len(high) || isRun(want[:2*unit]) || slices.ContainsFunc(low, func(x ir.Value) bool { return slices.Contains(high, x) }) {
		return ir.None, false
	}
	e := intOfSize(2 * unit)
	return a.packBlocks(ir.PackSatU, a.Bitcast(e, a.inBlocks(wide[0])), a.Bitcast(e, a.inBlocks(wide[1]))), true
}

// byBlending applies when no two sources are read at the same place, as with an odd stride.
// It blends them, and then shuffles once.
func (a assembler) byBlending(want []origin) (ir.Value, bool) {
	blend := make([]origin, max(len(want), blockBytes))
	if !every(want, func(_ int, o origin) bool {
		free := blend[o.at].isOpen() || blend[o.at] == o
		blend[o.at] = o
		return free
	}) {
		return ir.None, false
	}
	x := a.inBlocks(blend)
	return a.assemble(moved(want, func(_ int, o origin) origin { return origin{x, o.at} })), true
}

// byUnpacking applies when pairs of sources are read in just one half of their blocks, as in a transpose.
// It interleaves those halves whole, though it may need only part of them.
func (a assembler) byUnpacking(want []origin, sources []ir.Value) (ir.Value, bool) {
	const half = blockBytes / 2
	unit, unpacked := min(unitOf(want), half), false
	for pair := range slices.Chunk(sources, 2) {
		side := want[slices.IndexFunc(want, func(o origin) bool { return o.reg == pair[0] })].at & half
		if len(pair) < 2 || !every(want, func(_ int, o origin) bool {
			return !slices.Contains(pair, o.reg) || o.at&half == side && a.Type(o.reg).Size() >= max(len(want), blockBytes)
		}) {
			continue
		}
		placeOf := func(o origin) int {
			return o.block().at + (o.at%half/unit*2+slices.Index(pair, o.reg))*unit + o.at%unit
		}
		bytes := make([]origin, max(len(want), blockBytes))
		for at := range bytes {
			for _, x := range pair {
				if o := (origin{x, at}); at&half == side {
					bytes[placeOf(o)] = o
				}
			}
		}
		both := a.emit(bytes)
		want, unpacked = moved(want, func(_ int, o origin) origin {
			if slices.Contains(pair, o.reg) {
				return origin{both, placeOf(o)}
			}
			return o
		}), true
	}
	if !unpacked {
		return ir.None, false
	}
	return a.inBlocks(want), true
}

// byMerging always applies: it assembles what each half of the sources gives, and merges the two.
// A shuffle of small units can clear the other bytes for nothing, and then an Or merges them.
func (a assembler) byMerging(want []origin, sources []ir.Value) ir.Value {
	var others origin
	if slices.Contains(want, zeroByte) || unitOf(want) < wordBytes && !every(want, staysInPlace) {
		others = zeroByte
	}
	var halves [2]ir.Value
	sideOf := func(o origin) int { return 2 * slices.Index(sources, o.reg) / len(sources) }
	for side := range halves {
		halves[side] = a.inBlocks(moved(want, func(_ int, o origin) origin {
			if sideOf(o) != side {
				return others
			}
			return o
		}))
	}
	if others == zeroByte {
		return a.Do(ir.Or, a.Bitcast(ir.I8, halves[0]), a.Bitcast(ir.I8, halves[1]))
	}
	return a.emit(moved(want, func(place int, o origin) origin { return origin{halves[sideOf(o)], place} }))
}
