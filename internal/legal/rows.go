package legal

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Gathers by one index that reach over sixteen bytes or more, as those of a record's fields do, are
// read as rows: a whole block for each lane, which a transposition then turns into one vector for
// each field. What lies between two fields that are read is in bounds too.

// A rowsPlace is where the rows start that a gather is a field of.
type rowsPlace struct {
	offset   int64
	hasFirst bool // holds of all the record's gathers
}

// findRows returns the place of each such gather.
func findRows(f *ir.Func) map[ir.Value]rowsPlace {
	rows := map[ir.Value]rowsPlace{}
	var scan func(body []ir.Value)
	scan = func(body []ir.Value) {
		var gathers []ir.Value // with only loads and pure ops between them
		for _, v := range body {
			switch op := f.Op(v); {
			case isGather(f, v) && f.Type(v).Elem.Size() >= wordBytes && f.Type(v).Size() >= blockBytes:
				gathers = append(gathers, v)
			case op != ir.Load && !op.IsPure():
				placeRows(f, gathers, rows)
				if gathers = nil; op.IsRegion() {
					scan(f.Region(v).Body)
					scan(f.Region(v).Else)
				}
			}
		}
	}
	scan(f.Body)
	return rows
}

// recordOf returns what the gathers of one record have in common.
func recordOf(f *ir.Func, v ir.Value) (record rowsKey) {
	record = rowsKey{f.Address(v), f.Arg(v, ir.ArgMask), f.Type(v).AsInt()}
	record.at.Offset %= int64(f.Type(v).Elem.Size())
	return record
}

type rowsKey struct {
	at   ir.Address
	mask ir.Value
	typ  ir.Type
}

func placeRows(f *ir.Func, gathers []ir.Value, rows map[ir.Value]rowsPlace) {
	if len(gathers) < 2 {
		return
	}
	records := map[rowsKey][]ir.Value{}
	for _, v := range gathers {
		records[recordOf(f, v)] = append(records[recordOf(f, v)], v)
	}
	for _, fields := range records {
		offset := func(v ir.Value) int64 { return f.Address(v).Offset }
		slices.SortFunc(fields, func(v, w ir.Value) int { return cmp.Compare(offset(v), offset(w)) })
		first, size := offset(fields[0]), int64(f.Type(fields[0]).Elem.Size())
		last := offset(fields[len(fields)-1]) + size - blockBytes
		a := access{typ: f.Type(fields[0]), at: f.Address(fields[0]), bounds: readable(f, f.Arg(fields[0], ir.ArgBuffer), true)}
		if _, _, isTable := a.reach(f.Range(a.at.Index)); isTable || last < first {
			continue
		}
		for _, v := range fields {
			if offset(v) >= first+blockBytes {
				first = min(offset(v), last)
			}
			rows[v] = rowsPlace{first, hasFirst(f, fields[0]) && hasFirst(f, fields[len(fields)-1])}
		}
	}
}

// gatherFromRows reads a as a field of the rows at that place.
func (m *memory) gatherFromRows(a access, place rowsPlace) ir.Value {
	field, rows := int(a.at.Offset-place.offset)/a.typ.Elem.Size(), a
	if rows.at.Offset, rows.hasFirst = place.offset, place.hasFirst; a.mask != ir.None {
		rows = m.redirect(rows)
	}
	key := rowsKey{rows.at, ir.None, a.typ.AsInt()}
	if m.transposed[key] == nil {
		m.transposed[key] = m.transpose(rows)
	}
	return m.zeroOff(a, m.Bitcast(a.typ.Elem, m.transposed[key][field]))
}

// transpose returns a vector for each field of a's rows.
func (m *memory) transpose(a access) []ir.Value {
	n, lanes := blockBytes/a.typ.Elem.Size(), registerLanes(m.t, a.typ)
	parts := make([][]ir.Value, n) // by field: its registers
	for first := 0; first < a.typ.Lanes(); first += lanes {
		// Register j has, in each block, the row of that block's lane j.
		registers := make([]ir.Value, n)
		for j := range registers {
			var blocks []ir.Value
			for k := first + j; k < first+lanes; k += n {
				row := access{op: ir.Load, typ: a.typ.Elem.Vector(n), at: a.at, flags: a.flags & ir.Fixed}
				row.at.Index = m.laneIndex(a, k)
				blocks = append(blocks, m.native(row))
			}
			registers[j] = m.ConcatAll(blocks)
		}
		for run := 1; run < n; run *= 2 {
			registers = m.zipRuns(registers, run)
		}
		for field, x := range registers {
			parts[field] = append(parts[field], x)
		}
	}
	fields := make([]ir.Value, n)
	for field := range fields {
		fields[field] = m.ConcatAll(parts[field])
	}
	return fields
}

// zipRuns interleaves, within each block, runs of that many lanes from registers that are as far apart.
func (m *memory) zipRuns(registers []ir.Value, run int) (zipped []ir.Value) {
	n, lanes := len(registers), m.Type(registers[0]).Lanes()
	for j, x := range registers {
		for half := 0; half < 2 && j&run == 0; half++ {
			zipped = append(zipped, m.Shuffle(x, registers[j+run], lanes, func(k int) int {
				at := k % n
				return at/run%2*lanes + k - at + half*n/2 + at/(2*run)*run + at%run
			}))
		}
	}
	return zipped
}
