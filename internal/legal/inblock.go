package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// inBlocks assembles bytes that stay in their blocks, or move as whole blocks.
// Each rule leaves fewer sources, or larger units, to the next.
func (a assembler) inBlocks(want []origin) ir.Value {
	sources := sourcesOf(want)
	if len(sources) < 2 {
		return a.assemble(want)
	}
	isPair := len(sources) == 2 && !slices.Contains(want, zeroByte)
	if every(want, staysInBlock) && !every(want, staysInPlace) {
		rules := []func([]origin, []ir.Value) (ir.Value, bool){a.byGrouping, a.bySpreading, a.byBlending, a.byUnpacking}
		if a.t.Widens {
			rules[0] = a.byUnzipping
		}
		if isPair {
			rules = rules[:1] // a back end knows its own shuffles of two registers best
		}
		for _, rule := range rules {
			if x, ok := rule(want, sources); ok {
				return x
			}
		}
	}
	if isPair {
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
		return a.cleared(x, want)
	}
	first := slices.IndexFunc(want, func(o origin) bool { return o.reg != ir.None })
	down := want[first].at - first
	isOneStep := a.t.PermutesPairs && down%wordBytes == 0
	if len(want) > blockBytes && !isOneStep && -blockBytes < down && down < 0 && want[0] == zeroByte && isShift(want, x, len(want), down) {
		return a.shiftUp(x, -down)
	}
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

// cleared returns x with zero where want has it.
func (a assembler) cleared(x ir.Value, want []origin) ir.Value {
	keep := make([]ir.Bits, len(want))
	for place, o := range want {
		if o != zeroByte {
			keep[place] = ir.I8.Ones()
		}
	}
	e := a.Type(x).AsInt().Elem
	return a.Do(ir.And, a.Bitcast(e, x), a.Bitcast(e, a.ConstLanes(ir.I8, keep)))
}

// shiftUp shifts all of x up by less than a block. Each block takes its first bytes from the one below.
func (a assembler) shiftUp(x ir.Value, by int) ir.Value {
	bytes := slices.Repeat([]origin{zeroByte}, a.Type(x).Size())
	for place := blockBytes; place < len(bytes); place++ {
		bytes[place] = origin{x, place - blockBytes}
	}
	below := a.emit(bytes)
	for place := range bytes {
		if bytes[place] = (origin{x, place - by}); place%blockBytes < by {
			bytes[place] = origin{below, place - by + blockBytes}
		}
	}
	return a.emit(bytes)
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

// byGrouping applies when each source fills one equal group of every block with a small field, as in
// deinterleaving by a power of two. It shuffles each source into such groups, with the neighbouring
// fields in the other ones, which leaves a transpose.
func (a assembler) byGrouping(want []origin, sources []ir.Value) (ir.Value, bool) {
	groups := len(sources)
	if len(want) < blockBytes || blockBytes%groups != 0 || groups == blockBytes {
		return ir.None, false
	}
	groupBytes := blockBytes / groups
	unit := 1
	for unit < groupBytes && isRun(want[:2*unit]) {
		unit *= 2
	}
	field := want[0].at / unit % groups
	if unit >= min(groupBytes, wordBytes) || slices.Contains(want, origin{}) || !every(want, func(place int, o origin) bool {
		return o.reg == sources[place%blockBytes/groupBytes] && o.at/unit%groups == field && a.Type(o.reg).Size() >= len(want)
	}) {
		return ir.None, false
	}
	grouped := make([]ir.Value, groups)
	for i := range sources {
		bytes := make([]origin, len(want))
		for place := range bytes {
			group := place % blockBytes / groupBytes
			if bytes[place] = want[place+(i-group)*groupBytes]; bytes[place] != zeroByte {
				bytes[place].at += (group - field) * unit
			}
		}
		grouped[i] = a.assemble(bytes)
	}
	transposed := make([]origin, len(want))
	for place := range transposed {
		group := place % blockBytes / groupBytes
		transposed[place] = origin{grouped[group], place + (field-group)*groupBytes}
	}
	return a.inBlocks(transposed), true
}

// bySpreading applies when an odd number of sources take turns, as in interleaving. Stepping by that
// number around a block reaches each place once, so one shuffle of a source suits every block of the result.
func (a assembler) bySpreading(want []origin, sources []ir.Value) (ir.Value, bool) {
	unit, stride := unitOf(want), len(sources)
	if stride%2 == 0 || len(want) < blockBytes || stride*unit > blockBytes {
		return ir.None, false
	}
	spread := func(at, first int) int { return at&^(blockBytes-1) + (first+at/unit*unit*stride+at%unit)%blockBytes }
	firsts := make([]int, stride)
	for place, o := range want {
		if o.reg != ir.None {
			firsts[slices.Index(sources, o.reg)] = (place - spread(o.at, 0)) & (blockBytes - 1)
		}
	}
	if !every(want, func(place int, o origin) bool {
		i, inTurn := slices.Index(sources, o.reg), place%blockBytes < unit || want[place-unit].reg != o.reg
		return inTurn && spread(o.at, firsts[i]) == place && a.Type(o.reg).Size() >= len(want)
	}) {
		return ir.None, false
	}
	placed := make([]ir.Value, stride)
	for i, x := range sources {
		bytes := make([]origin, len(want))
		for at := range bytes {
			bytes[spread(at, firsts[i])] = origin{x, at}
		}
		placed[i] = a.assemble(bytes)
	}
	return a.inBlocks(moved(want, func(place int, o origin) origin { return origin{placed[slices.Index(sources, o.reg)], place} })), true
}

// byBlending applies when no two sources are read at the same place, as with an odd stride.
// It blends them, and then shuffles once.
func (a assembler) byBlending(want []origin, _ []ir.Value) (ir.Value, bool) {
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
	return a.inBlocks(moved(want, func(place int, o origin) origin { return origin{halves[sideOf(o)], place} }))
}
