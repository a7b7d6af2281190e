package ir

import "slices"

// Each open region lists the variables that have been assigned in it, with the values that they had
// on entry. A break notes only those, so a region costs nothing for the variables it leaves alone.

// A Var is a mutable variable. It lives until the end of the body that declares it.
type Var int32

type variable struct {
	value  Value
	name   int32
	listed Value // the open regions up to this one list it already, or are outside its life
}

// An assignment says that a region changes a variable.
type assignment struct {
	v      Var
	before Value
	place  int // how many the region had listed before it
}

// NewVar declares a variable.
func (b *Builder) NewVar(name string, initial Value) Var {
	b.vars = append(b.vars, variable{initial, b.Pool.text(name), b.top.region})
	return Var(len(b.vars) - 1)
}

// Get returns the current value of a variable.
func (b *Builder) Get(v Var) Value { return b.vars[v].value }

// Set assigns to a variable.
func (b *Builder) Set(v Var, x Value) {
	state := &b.vars[v]
	if state.value == x {
		return
	}
	for _, fr := range slices.Backward(b.frames) {
		if fr.region <= state.listed {
			break
		}
		fr.assigned = append(fr.assigned, assignment{v, state.value, len(fr.assigned)})
	}
	state.value, state.listed = x, max(state.listed, b.top.region)
}

// restoreVars makes the variables what they were on entry to fr.
func (b *Builder) restoreVars(fr *frame) {
	b.vars = b.vars[:fr.vars]
	for _, a := range fr.assigned {
		b.vars[a.v].value = a.before
	}
}
