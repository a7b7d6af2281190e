package ir

import "slices"

// Flattening keeps code out of regions that do nothing for it, because values at the same level
// can be shared and simplified together, while a region's results hide what they are.
//
//	block { A; break }                    =>  A
//	if c { return } else { A; break }     =>  if c { return }; A
//	if c { break(x) } else { break(y) }   =>  select c, x, y

// flatten places a closing region in a flatter form if it has one, and returns what its breaks give.
func (b *Builder) flatten(fr *frame, r *Region, breaks []Value, rows [][]Value) (row []Value, ok bool) {
	ends := func(body []Value, j Value) bool { return len(body) > 0 && body[len(body)-1] == j }
	switch op := b.Op(fr.region); {
	case b.verbatim || b.dead:
	case op == Block && len(breaks) == 0:
		b.appendToBody(r.Body...)
		b.scopes[fr.scope], r.Body = b.top.scope, nil
		return nil, true
	case op == Block && len(breaks) == 1 && ends(r.Body, breaks[0]):
		b.appendToBody(r.Body[:len(r.Body)-1]...)
		b.scopes[fr.scope], r.Body = b.top.scope, nil
		return rows[0], true
	case op == If && len(breaks) == 1 && (ends(r.Body, breaks[0]) || ends(r.Else, breaks[0])):
		first := ends(r.Body, breaks[0])
		arm := choose(first, &r.Body, &r.Else)
		b.placeRegion(fr.region)
		b.splice(*arm)
		b.unsettled = b.unsettled || len(*arm) > 1
		*arm = breaks
		b.assume(r.Args[0], first)
		return rows[0], true
	case op == If && len(breaks) == 2 && ends(r.Body, breaks[0]) && ends(r.Else, breaks[1]) && b.prefersSelect(fr.region, rows):
		b.splice(r.Body)
		b.splice(r.Else)
		for col, x := range rows[0] {
			rows[0][col] = b.Do(Select, b.Splat(r.Args[0], b.Type(x).Lanes()), x, rows[1][col])
		}
		b.unsettled = true
		return rows[0], true
	}
	return nil, false
}

// splice moves all but the last instruction of body to the current one.
func (b *Builder) splice(body []Value) {
	body = body[:len(body)-1]
	b.appendToBody(body...)
	for _, v := range body {
		b.instrs[v].scope = b.top.scope
		if b.Op(v).IsRegion() {
			for _, res := range b.Region(v).Results {
				b.instrs[res].scope = b.top.scope
			}
		}
	}
}

// maxSpeculated is how many instructions are worth computing in vain to save a branch.
const maxSpeculated = 6

func (b *Builder) prefersSelect(region Value, rows [][]Value) bool {
	if b.Lowered || b.At(region).Flags != 0 {
		return false
	}
	r := b.Region(region)
	then, otherwise := r.Body[:len(r.Body)-1], r.Else[:len(r.Else)-1]
	cost := len(then) + len(otherwise)
	for col, x := range rows[0] {
		if x != rows[1][col] {
			if b.Type(x).IsVector() {
				return false
			}
			cost++
		}
	}
	return cost <= maxSpeculated && !slices.ContainsFunc(then, b.isCostly) && !slices.ContainsFunc(otherwise, b.isCostly)
}

// isCostly reports whether v should not, or cannot, run in vain.
func (f *Func) isCostly(v Value) bool {
	op := f.Op(v)
	slow := op.IsDivision() || op == FDiv || op == FSqrt || op.IsApproximate()
	return slow || !op.IsPure() || f.Type(v).IsVector()
}
