package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// byUnzipping applies, on a target that narrows two registers at once, when each source in turn
// gives only its even lanes of some size, or only its odd ones. Taking those from each pair of
// sources halves their number.
func (a assembler) byUnzipping(want []origin, sources []ir.Value) (ir.Value, bool) {
	var runs []ir.Value
	for _, o := range want {
		if o.reg != ir.None {
			runs = append(runs, o.reg)
		}
	}
	if len(sources) == 2 && len(runs) <= 2*unitOf(want) || len(slices.Compact(runs)) > len(sources) ||
		slices.ContainsFunc(sources, func(x ir.Value) bool { return a.Type(x).Size() != blockBytes }) {
		return ir.None, false
	}
	first := want[slices.IndexFunc(want, func(o origin) bool { return o.reg != ir.None })]
	for unit := blockBytes / 2; unit > 0; unit /= 2 {
		side := first.at & unit
		if !every(want, func(_ int, o origin) bool { return o.at&unit == side }) {
			continue
		}
		var halved []ir.Value
		for pair := range slices.Chunk(sources, 2) {
			bytes := make([]origin, blockBytes)
			for place := range bytes {
				at := place/unit*2*unit + side + place%unit
				bytes[place] = origin{pair[at/blockBytes%len(pair)], at % blockBytes}
			}
			halved = append(halved, a.emit(bytes))
		}
		return a.assemble(moved(want, func(_ int, o origin) origin {
			i := slices.Index(sources, o.reg)
			return origin{halved[i/2], i%2*blockBytes/2 + o.at/(2*unit)*unit + o.at%unit}
		})), true
	}
	return ir.None, false
}
