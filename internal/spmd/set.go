package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A set holds values of one function.
type set []bool

func (s set) add(vs ...ir.Value) {
	for _, v := range vs {
		s[v] = true
	}
}

func (s set) addAll(other set) {
	for v, has := range other {
		s[v] = s[v] || has
	}
}

func (s set) hasAny(vs ...ir.Value) bool {
	return slices.ContainsFunc(vs, func(v ir.Value) bool { return s[v] })
}
