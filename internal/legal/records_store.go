package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// This is the half of useRecords that finds the stores whose bytes alternate between a few values.

type storedRecords struct {
	recordShape
	run    []ir.Value
	fields [][]origin // the bytes of each field, for one register's worth of records after another
}

// storedBytes returns the bytes of v, looking through shuffles as far as the fields that are loaded.
func (r *recorder) storedBytes(v ir.Value) []origin {
	if r.f.Op(v) == ir.Shuffle && !r.isField[v] {
		known := map[ir.Value][]origin{}
		return r.moved(v, func(x ir.Value) []origin {
			if known[x] == nil {
				known[x] = r.storedBytes(x)
			}
			return known[x]
		})
	}
	return ownBytes(r.f, v)
}

func (r *recorder) findStores(run []ir.Value) {
	f, e := r.f, r.f.Accessed(run[0]).AsInt().Elem
	var bytes []origin
	for _, v := range run {
		if f.Op(f.Arg(v, ir.ArgValue)) != ir.Shuffle {
			return
		}
		bytes = append(bytes, r.storedBytes(f.Arg(v, ir.ArgValue))...)
	}
	isVariable := func(o origin) bool { return !f.IsConst(o.reg) }
	for count := 2; count <= r.t.RecordFields; count++ {
		fieldBytes := min(len(bytes)/count, blockBytes)
		if fieldBytes != minFieldBytes && fieldBytes != blockBytes || fieldBytes <= e.Size() || len(bytes)%(count*fieldBytes) != 0 {
			continue
		}
		s := &storedRecords{recordShape{e.Vector(fieldBytes / e.Size()), count}, run, make([][]origin, len(bytes)/fieldBytes)}
		for i, o := range bytes {
			k := i/(count*fieldBytes)*count + i/e.Size()%count
			s.fields[k] = append(s.fields[k], o)
		}
		if !slices.ContainsFunc(s.fields, func(field []origin) bool { return !isRun(field) && slices.ContainsFunc(field, isVariable) }) {
			for _, v := range run {
				r.stored[v] = s
			}
			return
		}
	}
}

func (r *recorder) store(c *ir.Copier, s *storedRecords) {
	b, e := c.B, s.field.Elem
	for k, bytes := range s.fields {
		var x ir.Value
		if isRun(bytes) {
			x = b.Slice(b.Bitcast(e, c.Get(bytes[0].reg)), bytes[0].at/e.Size(), s.field.Lanes())
		} else {
			x = b.Bitcast(e, assembler{b, r.t}.constant(moved(bytes, func(_ int, o origin) origin { return origin{c.Get(o.reg), o.at} })))
		}
		b.Store(r.place(b, s.recordShape, c.Address(s.run[0]), k/s.count, k%s.count), x, ir.None)
	}
}
