package legal

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// useRecords lets a target that moves records between memory and one register per field do the work
// of the shuffles that take records apart and put them together.
//
// It follows each byte through the ops that only move bytes. A value that turns out to be one field
// of records that were loaded whole is loaded as that field, right after them; and consecutive stores
// whose bytes alternate between a few values become a store of each. The bytes that are read and
// written stay the same, and nothing moves past a store.
func useRecords(f *ir.Func, t *target.Target) *ir.Func {
	r := &recorder{f: f, t: t, epochs: make([]int, f.NumValues()), loaded: make([][]origin, f.NumValues()),
		isField: make([]bool, f.NumValues()), after: map[ir.Value][]*loadedRecords{}, stored: map[ir.Value]*storedRecords{}}
	r.scan(f.Body)
	r.findLoads()
	for _, run := range r.storeRuns {
		r.findStores(run)
	}
	if len(r.after)+len(r.stored) == 0 {
		return f
	}
	return ir.Clean(ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		switch s := r.stored[v]; {
		case s != nil:
			if v == s.run[len(s.run)-1] {
				r.store(c, s)
			}
		case r.after[v] != nil:
			c.Set(v, c.B.Emit(c.Mapped(v)))
			for _, l := range r.after[v] {
				r.load(c, l)
			}
		default:
			return r.isField[v]
		}
		return true
	}))
}

type recorder struct {
	f *ir.Func
	t *target.Target

	epoch     int
	epochs    []int      // loads with the same have no effect or region between them
	loaded    [][]origin // for the vectors made only from loads: the load that gives each byte
	storeRuns [][]ir.Value

	isField []bool
	after   map[ir.Value][]*loadedRecords // by the last load that they replace
	stored  map[ir.Value]*storedRecords   // by each store that they replace
}

// A recordShape is that of a vector's worth of records.
type recordShape struct {
	field ir.Type // as an integer
	count int
}

type loadedRecords struct {
	recordShape
	first, last ir.Value // the loads with the lowest address, and that come last
	values      []ir.Value
	fields      []int // of each value
}

// minFieldBytes is the least of each field that an instruction moves.
const minFieldBytes = blockBytes / 2

func (r *recorder) isPlain(v ir.Value) bool {
	f := r.f
	return f.Accessed(v).IsVector() && f.IsUnmasked(v) && !f.Type(f.Arg(v, ir.ArgIndex)).IsVector()
}

func (r *recorder) scan(body []ir.Value) {
	f, previous := r.f, ir.None
	r.epoch++
	for _, v := range body {
		switch op := f.Op(v); {
		case op.IsPure():
			r.loaded[v] = r.moved(v, func(x ir.Value) []origin { return r.loaded[x] })
			continue
		case op == ir.Load && r.isPlain(v):
			r.epochs[v], r.loaded[v] = r.epoch, ownBytes(f, v)
		case op == ir.Store && r.isPlain(v):
			if f.Op(previous) != ir.Store || !r.isPlain(previous) || f.Address(v) != f.Address(previous).Plus(int64(f.Accessed(previous).Size())) {
				r.storeRuns = append(r.storeRuns, nil)
			}
			r.storeRuns[len(r.storeRuns)-1] = append(r.storeRuns[len(r.storeRuns)-1], v)
		case op.IsRegion():
			r.scan(f.Region(v).Body)
			r.scan(f.Region(v).Else)
		}
		if previous = v; f.Op(v) != ir.Load {
			r.epoch++
		}
	}
}

func ownBytes(f *ir.Func, v ir.Value) []origin {
	bytes := make([]origin, f.Type(v).Size())
	for i := range bytes {
		bytes[i] = origin{v, i}
	}
	return bytes
}

// moved returns the bytes of v, given those of its operands, if it only moves them. Otherwise it returns nil.
func (r *recorder) moved(v ir.Value, bytesOf func(ir.Value) []origin) []origin {
	f, op, typ := r.f, r.f.Op(v), r.f.Type(v)
	mask, _ := f.Bits(f.Arg(v, 1))
	keepsLow := op == ir.And && mask != 0 && mask&(mask+1) == 0 && bits.Len64(mask)%8 == 0
	if !typ.IsVector() || isMask(typ) || op != ir.Shuffle && op != ir.Bitcast && op != ir.ZExt && !keepsLow && !takesBytes(f, v) {
		return nil
	}
	from, size := bytesOf(f.Arg(v, 0)), typ.Elem.Size()
	if from == nil || op == ir.Bitcast {
		return from
	}
	if op == ir.Shuffle {
		bytes := make([]origin, typ.Size())
		more := bytesOf(f.Arg(v, 1))
		if more == nil {
			return nil
		}
		from = slices.Concat(from, more)
		for k, lane := range f.Order(v) {
			if lane != ir.DontCare {
				copy(bytes[k*size:], from[lane*size:][:size])
			}
		}
		return bytes
	}
	bytes, fromSize := slices.Repeat([]origin{zeroByte}, typ.Size()), len(from)/typ.Lanes()
	first, end := 0, fromSize
	if keepsLow {
		end = bits.Len64(mask) / 8
	} else if op == ir.ShrU {
		first = int(mask / 8)
	}
	for k := range typ.Lanes() {
		copy(bytes[k*size:][:size], from[k*fromSize:][first:end])
	}
	return bytes
}

// findLoads goes from users to operands, so that it finds the narrowest fields.
func (r *recorder) findLoads() {
	f := r.f
	var all []*loadedRecords
	needed := make([]bool, f.NumValues())
	for _, v := range slices.Backward(slices.Collect(f.All(f.Body...))) {
		if r.loaded[v] != nil && !needed[v] {
			continue
		}
		l, field, ok := r.asField(v)
		if !ok {
			for _, x := range f.Args(v) {
				needed[x] = true
			}
			continue
		}
		i := slices.IndexFunc(all, func(m *loadedRecords) bool {
			return m.recordShape == l.recordShape && m.first == l.first && m.last == l.last
		})
		if i < 0 {
			i, all = len(all), append(all, l)
		}
		all[i].values, all[i].fields = append(all[i].values, v), append(all[i].fields, field)
	}
	for _, l := range all {
		// For one field of two or four, narrowing is no dearer.
		if l.count%2 != 0 || slices.Min(l.fields) != slices.Max(l.fields) {
			r.after[l.last] = append(r.after[l.last], l)
			for _, v := range l.values {
				r.isField[v] = true
			}
		}
	}
}

// unextended returns the bytes of a vector of that many lanes without the zeros above each lane, if
// what is left of a lane has the size of an element.
func unextended(bytes []origin, lanes int) (low []origin) {
	size := len(bytes) / lanes
	for size > 1 && slices.Contains(bytes[:size], zeroByte) {
		size /= 2
	}
	for lane := range slices.Chunk(bytes, len(bytes)/lanes) {
		if low = append(low, lane[:size]...); slices.ContainsFunc(lane[size:], func(o origin) bool { return o != zeroByte }) {
			return nil
		}
	}
	return low
}

// asField reports whether v is a field, perhaps zero-extended, of records that its own loads cover.
func (r *recorder) asField(v ir.Value) (l *loadedRecords, field int, ok bool) {
	f, lanes := r.f, r.f.Type(v).Lanes()
	if r.loaded[v] == nil {
		return nil, 0, false
	}
	bytes := unextended(r.loaded[v], lanes)
	if len(bytes) < minFieldBytes || slices.ContainsFunc(bytes, func(o origin) bool { return o.reg == ir.None }) {
		return nil, 0, false
	}
	loads, size := sourcesOf(bytes), int64(len(bytes)/lanes)
	slices.SortFunc(loads, func(x, y ir.Value) int { return cmp.Compare(f.At(x).Imm, f.At(y).Imm) })
	l = &loadedRecords{first: loads[0], last: slices.Max(loads)}
	start, covered := f.Address(l.first), int64(0)
	for _, x := range loads {
		at := f.At(x).Imm - start.Offset
		if r.epochs[x] != r.epochs[l.first] || f.Address(x) != start.Plus(at) || at < 0 || at > covered {
			return nil, 0, false
		}
		covered = max(covered, at+int64(f.Type(x).Size()))
	}
	offset := func(i int64) int64 { return f.At(bytes[i].reg).Imm - start.Offset + int64(bytes[i].at) }
	first, stride := offset(0), offset(size)-offset(0)
	for i := range int64(len(bytes)) {
		if offset(i) != first+i/size*stride+i%size {
			return nil, 0, false
		}
	}
	l.recordShape = recordShape{intOfSize(int(size)).Vector(lanes), int(stride / size)}
	return l, int(first / size), first%size == 0 && stride%size == 0 && first < stride &&
		2 <= l.count && l.count <= r.t.RecordFields && stride*int64(l.field.Lanes()) <= covered
}

// place returns where a field is in the nth register's worth of the records that start at an address.
func (r *recorder) place(b *ir.Builder, s recordShape, start ir.Address, nth, field int) ir.Address {
	m, lanes, size := memory{Builder: b}, registerLanes(r.t, s.field), s.field.Elem.Size()
	at := m.elementsAt(start, s.field.Elem).address(b.FieldIndex(field, s.count, lanes))
	return at.Plus(int64(nth * lanes * s.count * size))
}

func (r *recorder) load(c *ir.Copier, l *loadedRecords) {
	b, lanes := c.B, registerLanes(r.t, l.field)
	parts := make([][]ir.Value, len(l.values))
	for nth := range l.field.Lanes() / lanes {
		for i, field := range l.fields {
			parts[i] = append(parts[i], b.Load(l.field.Elem.Vector(lanes), r.place(b, l.recordShape, c.Address(l.first), nth, field), ir.None))
		}
	}
	for i, v := range l.values {
		c.Set(v, b.Bitcast(r.f.Type(v).Elem, b.Convert(ir.ZExt, r.f.Type(v).AsInt().Elem, b.ConcatAll(parts[i]))))
	}
}

// fieldAccess copies v, which useRecords made no larger than a register, apart from its index.
func (s *splitter) fieldAccess(v ir.Value) {
	f, in := s.src, *s.src.At(v)
	for i, x := range in.Args {
		if in.Op == ir.Store && i == ir.ArgValue {
			in.Args[i] = s.registers(s.vector(x), nil)[0]
		} else {
			in.Args[i] = s.c.Get(x)
		}
	}
	s.vectors[v] = &vector{typ: f.Accessed(v), parts: []ir.Value{s.Emit(in)}}
}

// isFieldAccess reports whether v is an access that useRecords may make for t.
func isFieldAccess(f *ir.Func, t *target.Target, v ir.Value) bool {
	_, count, ok := f.Field(v)
	return ok && count <= t.RecordFields && minFieldBytes <= f.Accessed(v).Size() && f.Accessed(v).Size() <= t.VectorBytes
}
