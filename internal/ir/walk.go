package ir

import "iter"

// This file holds the walks over a function's bodies.

// All yields the instructions of body in order, each region before its contents.
func (f *Func) All(body ...Value) iter.Seq[Value] {
	return func(yield func(Value) bool) { f.walk(body, yield) }
}

func (f *Func) walk(body []Value, yield func(Value) bool) bool {
	for _, v := range body {
		if !yield(v) {
			return false
		}
		if f.Op(v).IsRegion() {
			if r := f.Region(v); !f.walk(r.Body, yield) || !f.walk(r.Else, yield) {
				return false
			}
		}
	}
	return true
}

// Regions yields f's regions, at any depth, in the order of their numbers. It looks at nothing else.
func (f *Func) Regions() iter.Seq[Value] {
	return func(yield func(Value) bool) { f.HasRegion(func(v Value) bool { return !yield(v) }) }
}

// Has reports whether any instruction in body, at any depth, has the property.
func (f *Func) Has(body []Value, property func(Value) bool) bool {
	for _, v := range body {
		if property(v) || f.Op(v).IsRegion() && (f.Has(f.Region(v).Body, property) || f.Has(f.Region(v).Else, property)) {
			return true
		}
	}
	return false
}

// HasLoop reports whether there is a loop anywhere in body.
func (f *Func) HasLoop(body []Value) bool {
	return f.Has(body, func(v Value) bool { return f.Op(v).IsLoop() })
}

// Parents returns the region that directly holds each value, or None at the top level.
// A parameter is held by its region, and a result by that region's parent.
func (f *Func) Parents() []Value { return f.ParentsIn(f.Body...) }

// ParentsIn is Parents for the values in body alone, as if that were the top level.
func (f *Func) ParentsIn(body ...Value) []Value {
	parents := Table[Value](f)
	f.findParents(parents, body, None)
	return parents
}

func (f *Func) findParents(parents, body []Value, parent Value) {
	for _, v := range body {
		if parents[v] = parent; !f.Op(v).IsRegion() {
			continue
		}
		r := f.Region(v)
		for _, p := range r.Params {
			parents[p] = v
		}
		for _, res := range r.Results {
			parents[res] = parent
		}
		f.findParents(parents, r.Body, v)
		f.findParents(parents, r.Else, v)
	}
}

// Uses returns how many times each value is an operand.
func (f *Func) Uses() []int32 {
	uses := Table[int32](f)
	f.countUses(uses, f.Body)
	return uses
}

func (f *Func) countUses(uses []int32, body []Value) {
	for _, v := range body {
		for _, a := range f.Args(v) {
			uses[a]++
		}
		if f.Op(v).IsRegion() {
			f.countUses(uses, f.Region(v).Body)
			f.countUses(uses, f.Region(v).Else)
		}
	}
}
