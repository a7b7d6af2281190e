package ir

// FieldIndex returns the index with which an access to that many lanes reaches one field of each of
// as many consecutive records. A record has count elements.
func (b *Builder) FieldIndex(field, count, lanes int) Value {
	return b.DoConst(Add, b.Ramp(I32.Vector(lanes), int64(count)), int64(field))
}

// Field reports whether v is an unmasked access whose index is a FieldIndex of elements of its own size.
func (f *Func) Field(v Value) (field, count int, ok bool) {
	if !f.Op(v).IsMemory() {
		return 0, 0, false
	}
	at := f.Address(v)
	if t := f.Type(at.Index); !t.IsVector() || t.Elem != I32 || !f.IsConst(at.Index) ||
		at.Scale != int64(f.Accessed(v).Elem.Size()) || !f.IsUnmasked(v) {
		return 0, 0, false
	}
	lanes := f.Lanes(at.Index)
	field, count = int(lanes[0]), int(lanes[1])-int(lanes[0])
	for k, x := range lanes {
		if int(x) != field+k*count {
			return 0, 0, false
		}
	}
	return field, count, count > 1 && field < count
}
