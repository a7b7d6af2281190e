package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// An assembler makes one register from bytes of any number of others.
//
// Moving bytes within blocks is cheap, and so is moving whole blocks, while anything else is slow or
// missing. So this file moves blocks, before or after inblock.go does the rest. Each step is spelled the
// same whichever field or register it is made for, so that the builder shares it between them: four
// separate requests for the columns of a 4x4 matrix come out as the eight shuffles of a transpose.
type assembler struct {
	*ir.Builder
	t *target.Target
}

// block returns the start of the block that o is in.
func (o origin) block() origin { return origin{o.reg, o.at &^ (blockBytes - 1)} }

// sourcesOf returns the registers that want reads, in order of first use.
func sourcesOf(want []origin) (regs []ir.Value) {
	for _, o := range want {
		if o.reg != ir.None && !slices.Contains(regs, o.reg) {
			regs = append(regs, o.reg)
		}
	}
	return regs
}

// blocksOf returns the blocks that want reads, in order of first use.
func blocksOf(want []origin) (blocks []origin) {
	for _, o := range want {
		if o.reg != ir.None && !slices.Contains(blocks, o.block()) {
			blocks = append(blocks, o.block())
		}
	}
	return blocks
}

// moved returns want with each byte that is in a register replaced by what to gives for it and its place.
func moved(want []origin, to func(place int, o origin) origin) []origin {
	out := slices.Clone(want)
	for place, o := range want {
		if o.reg != ir.None {
			out[place] = to(place, o)
		}
	}
	return out
}

// every reports whether each byte of want that is in a register passes the test.
func every(want []origin, test func(place int, o origin) bool) bool {
	for place, o := range want {
		if o.reg != ir.None && !test(place, o) {
			return false
		}
	}
	return true
}

func staysInBlock(place int, o origin) bool { return o.at/blockBytes == place/blockBytes }
func staysInPlace(place int, o origin) bool { return o.at == place }

// unitOf returns the size of the largest aligned pieces, up to a block, that want moves whole.
func unitOf(want []origin) int {
	for unit := min(len(want), blockBytes); ; unit /= 2 {
		if movesWhole(want, unit) {
			return unit
		}
	}
}

func movesWhole(want []origin, unit int) bool {
	for first := 0; first < len(want); first += unit {
		piece := want[first:][:unit]
		start := startOf(piece)
		if start.reg != ir.None && start.at&(unit-1) != 0 {
			return false
		}
		for i, o := range piece {
			if o == zeroByte && start != zeroByte || o.reg != ir.None && o != (origin{start.reg, start.at + i}) {
				return false
			}
		}
	}
	return true
}

// startOf returns where piece starts if it is moved whole, going by its first byte that is not open.
func startOf(piece []origin) origin {
	for i, o := range piece {
		if o.reg != ir.None {
			return origin{o.reg, o.at - i}
		} else if o == zeroByte {
			return o
		}
	}
	return origin{}
}

// assemble returns a vector, of any element, whose bytes are want.
func (a assembler) assemble(want []origin) ir.Value {
	sources := sourcesOf(want)
	switch {
	case len(sources) == 0:
		return a.Zero(ir.I8.Vector(len(want)))
	case !slices.ContainsFunc(sources, func(x ir.Value) bool { return !a.IsConst(x) }):
		return a.constant(want)
	case len(sources) == 1 && a.Type(sources[0]).Size() <= blockBytes && len(want) > blockBytes && unitOf(want) < wordBytes:
		return a.blocksFirst(want)
	case len(sources) > 4 && a.t.PermutesPairs && len(want) > blockBytes && unitOf(want) < blockBytes &&
		!slices.ContainsFunc(sources, func(x ir.Value) bool { return a.Type(x).Size() != blockBytes }):
		return a.blocksFirst(want) // rows that are transposed share all of that, but no permutation
	case len(sources) == 1:
		return a.fromOne(want, sources[0])
	case a.t.PermutesPairs && unitOf(want) >= wordBytes && !every(want, staysInBlock):
		return a.byPermuting(want, sources)
	case every(want, staysInBlock), unitOf(want) == blockBytes:
		return a.inBlocks(want)
	case len(want) <= blockBytes:
		return a.blocksFirst(want)
	}
	if x, ok := a.blocksLast(want); ok {
		return x
	}
	if x, ok := a.wordsLast(want); ok {
		return x
	}
	return a.blocksFirst(want)
}

func (a assembler) constant(want []origin) ir.Value {
	bytes := make([]ir.Bits, len(want))
	for place, o := range want {
		if o.reg != ir.None {
			size := a.Type(o.reg).Elem.Size()
			bytes[place] = a.Lanes(o.reg)[o.at/size] >> (o.at % size * 8)
		}
	}
	return a.ConstLanes(ir.I8, bytes)
}

// byPermuting takes what it wants of two sources by one shuffle, and goes on with that in their place.
func (a assembler) byPermuting(want []origin, sources []ir.Value) ir.Value {
	if len(sources) == 2 && !slices.Contains(want, zeroByte) {
		return a.emit(want)
	}
	inPair := func(o origin) bool { return slices.Contains(sources[:2], o.reg) }
	part := slices.Clone(want)
	for place, o := range part {
		if !inPair(o) {
			part[place] = origin{}
		}
	}
	both := a.emit(part)
	return a.assemble(moved(want, func(place int, o origin) origin {
		if inPair(o) {
			return origin{both, place}
		}
		return o
	}))
}

// blocksFirst brings the blocks that each block of the result reads to its position, the first
// of each into one register, the second into another, and so on.
func (a assembler) blocksFirst(want []origin) ir.Value {
	var reads [][]origin
	for block := range slices.Chunk(want, blockBytes) {
		reads = append(reads, blocksOf(block))
	}
	var gathered []ir.Value
	for nth := 0; slices.ContainsFunc(reads, func(blocks []origin) bool { return nth < len(blocks) }); nth++ {
		bytes := make([]origin, len(reads)*blockBytes)
		for i, blocks := range reads {
			if nth < len(blocks) {
				a.fillBlock(bytes[i*blockBytes:], blocks[nth])
			}
		}
		gathered = append(gathered, a.assemble(bytes))
	}
	return a.inBlocks(moved(want, func(place int, o origin) origin {
		i := place / blockBytes
		return origin{gathered[slices.Index(reads[i], o.block())], i*blockBytes + o.at%blockBytes}
	}))
}

// fillBlock starts bytes with as much of a block as its register has.
func (a assembler) fillBlock(bytes []origin, block origin) {
	for i := range min(blockBytes, a.Type(block.reg).Size()) {
		bytes[i] = origin{block.reg, block.at + i}
	}
}

// blocksLast applies when each block of the result reads one position of several registers, as in
// interleaving. It makes that block at its sources' position, and the same at every other
// position, where some other register of the result will want it.
func (a assembler) blocksLast(want []origin) (ir.Value, bool) {
	sources := sourcesOf(want[:blockBytes])
	if len(sources) < 2 || !slices.ContainsFunc(want[blockBytes:], func(o origin) bool { return slices.Contains(sources, o.reg) }) {
		return ir.None, false
	}
	size := max(a.Type(sources[0]).Size(), blockBytes)
	for block := range slices.Chunk(want, blockBytes) {
		blocks := blocksOf(block)
		if len(blocks) < 2 || slices.ContainsFunc(blocks, func(o origin) bool {
			return o.at != blocks[0].at || max(a.Type(o.reg).Size(), blockBytes) != size
		}) {
			return ir.None, false
		}
	}
	bytes := make([]origin, len(want))
	for first := 0; first < len(want); first += blockBytes {
		block := want[first:][:blockBytes]
		everywhere := moved(slices.Repeat(block, size/blockBytes), func(place int, o origin) origin {
			return origin{o.reg, place&^(blockBytes-1) + o.at%blockBytes}
		})
		a.fillBlock(bytes[first:], origin{a.inBlocks(everywhere), blocksOf(block)[0].at})
	}
	return a.assemble(bytes), true
}

// wordBytes is the least that one instruction can move anywhere in a register.
const wordBytes = 4

// wordsLast applies when each word of the result can be made in the block that it reads, as in
// deinterleaving by a power of two. One shuffle then puts the words in order.
func (a assembler) wordsLast(want []origin) (ir.Value, bool) {
	starts, ok := laneStarts(want, wordBytes)
	order := straight(len(starts))
	if !ok || !keepInBlocks(order, starts, wordBytes) {
		return ir.None, false
	}
	arranged := order.arrange(want, wordBytes)
	if !every(arranged, staysInBlock) {
		return ir.None, false
	}
	words := a.inBlocks(arranged)
	bytes := make([]origin, len(want))
	for place := range bytes {
		bytes[place] = origin{words, order.place(place/wordBytes)*wordBytes + place%wordBytes}
	}
	return a.emit(bytes), true
}

// emit makes want, which reads two registers, or one and zeros, by one Shuffle of the largest elements that will do.
func (a assembler) emit(want []origin) ir.Value {
	sources := sourcesOf(want)
	x, y := sources[0], sources[len(sources)-1]
	sizes := [...]int{a.Type(x).Size(), a.Type(y).Size()}
	size := max(sizes[0], sizes[1])
	unit := min(unitOf(want), ir.I64.Size(), len(want)/2, sizes[0]/2, sizes[1]/2)
	e := intOfSize(unit)
	if own := a.Type(x).Elem; own.Size() <= unit {
		e = own
	} else if own.IsFloat() && unit == ir.F32.Size() {
		e = ir.F32
	}
	unit = e.Size()
	lanes := size / unit
	operands := [...]ir.Value{withLanes(a.Builder, a.Bitcast(e, x), lanes), withLanes(a.Builder, a.Bitcast(e, y), lanes)}
	if slices.Contains(want, zeroByte) {
		operands[1] = a.Zero(e.Vector(lanes))
	}
	return a.Shuffle(operands[0], operands[1], len(want)/unit, func(k int) int {
		switch start := startOf(want[k*unit:][:unit]); {
		case start.isOpen():
			return ir.DontCare
		case start == zeroByte:
			return lanes + k%lanes
		case start.reg == x:
			return start.at / unit
		default:
			return lanes + start.at/unit
		}
	})
}
