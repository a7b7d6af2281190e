package gofront

import (
	"go/types"
	"slices"
	"sync"
)

// sizes are the same on every target.
var sizes = &flatSizes{gc: types.SizesFor("gc", "amd64")}

// flatSizes gives gc's answers without its time, which is exponential in how deep a type nests. It
// shows gc only one level, in which each part is replaced by an array of the same size and alignment.
type flatSizes struct {
	gc       types.Sizes
	standIns sync.Map // by struct or array type
}

func (s *flatSizes) Alignof(typ types.Type) int64 { return s.gc.Alignof(s.standIn(typ)) }
func (s *flatSizes) Sizeof(typ types.Type) int64  { return s.gc.Sizeof(s.standIn(typ)) }

func (s *flatSizes) Offsetsof(fields []*types.Var) []int64 {
	return s.gc.Offsetsof(s.flatten(fields...))
}

func (s *flatSizes) flatten(fields ...*types.Var) (flat []*types.Var) {
	for _, f := range fields {
		flat = append(flat, types.NewField(f.Pos(), nil, "_", s.standIn(f.Type()), false))
	}
	return flat
}

var wordsBySize = [...]types.BasicKind{1: types.Int8, 2: types.Int16, 4: types.Int32, 8: types.Int64}

func (s *flatSizes) standIn(typ types.Type) types.Type {
	if known, ok := s.standIns.Load(typ); ok {
		return known.(types.Type)
	}
	var flat types.Type
	switch u := typ.Underlying().(type) {
	case *types.Struct:
		flat = types.NewStruct(s.flatten(slices.Collect(u.Fields())...), nil)
	case *types.Array:
		flat = types.NewArray(s.standIn(u.Elem()), u.Len())
	default:
		return typ
	}
	if size, align := s.gc.Sizeof(flat), s.gc.Alignof(flat); size >= 0 { // or else it is too large to have one
		flat = types.NewArray(types.Typ[wordsBySize[align]], size/align)
	}
	s.standIns.Store(typ, flat)
	return flat
}
