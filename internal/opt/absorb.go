package opt

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Absorb moves into a branch the work after it that only matters if the branch is taken. That is
// what becomes of "if x, ok := f(); ok" where f is skipped when no lane can succeed.
//
//	x, ok = if any { ... } else { 0, false };  best = select (and ok, (lt x, best)), x, best
//	  =>  best = if any { ...; select ... } else { best }
//
// An instruction is absorbed if the other arm's zeros reduce it to a zero or to an older value, so
// that it costs that arm nothing. It brings along the pure operands that nothing else uses.
func Absorb(f *ir.Func) *ir.Func {
	if !f.Has(f.Body, func(v ir.Value) bool { return mayAbsorb(f, v) }) {
		return f
	}
	a := &absorber{f: f, uses: f.Uses(), absorbed: map[ir.Value][]ir.Value{}, moved: make([]bool, f.NumValues())}
	if a.scan(f.Body); len(a.absorbed) == 0 {
		return f
	}
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if f.Op(v) == ir.If && a.absorbed[v] != nil {
			a.copyBranch(c, v)
			return true
		}
		return a.moved[v]
	})
}

// absorbReach is how many instructions after a branch are looked at.
const absorbReach = 32

type absorber struct {
	f        *ir.Func
	uses     []int32
	absorbed map[ir.Value][]ir.Value // by If, in order
	moved    []bool
}

// mayAbsorb reports whether v is an If whose second arm only gives values, among them an empty mask.
func mayAbsorb(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.If {
		return false
	}
	r := f.Region(v)
	return len(r.Else) == 1 && slices.Equal(r.Jumps, []ir.Value{r.Body[len(r.Body)-1], r.Else[0]}) &&
		slices.ContainsFunc(f.Args(r.Else[0]), func(x ir.Value) bool { return f.Type(x).Elem == ir.Bool && f.Type(x).IsVector() && f.Is(x, 0) })
}

func (a *absorber) scan(body []ir.Value) {
	for i, v := range body {
		if mayAbsorb(a.f, v) {
			a.plan(v, body[i+1:min(i+1+absorbReach, len(body))])
		}
		if a.f.Op(v).IsRegion() {
			a.scan(a.f.Region(v).Body)
			a.scan(a.f.Region(v).Else)
		}
	}
}

func (a *absorber) plan(branch ir.Value, after []ir.Value) {
	f, r := a.f, a.f.Region(branch)
	if end := slices.IndexFunc(after, func(v ir.Value) bool { return f.Op(v).IsRegion() }); end >= 0 {
		after = after[:end]
	}
	isZero := map[ir.Value]bool{} // in the second arm, of the results and of what has been absorbed
	for i, result := range r.Results {
		isZero[result] = f.Is(f.Args(r.Else[0])[i], 0)
	}
	isThere := func(x ir.Value) bool {
		_, given := isZero[x]
		return given || !slices.Contains(after, x)
	}
	var bring func(x ir.Value, along *[]ir.Value) bool
	bring = func(x ir.Value, along *[]ir.Value) bool {
		if isThere(x) {
			return true
		}
		*along = append(*along, x)
		return f.Op(x).IsPure() && f.Type(x).Elem != ir.Ptr && a.uses[x] == 1 &&
			!slices.ContainsFunc(f.Args(x), func(y ir.Value) bool { return !bring(y, along) })
	}
	var all []ir.Value
	for _, v := range after {
		left := ir.None
		switch op, x, y := f.Op(v), f.Arg(v, 0), f.Arg(v, 1); {
		case (op == ir.And || op == ir.AndNot || op == ir.Any) && isZero[x], (op == ir.Or || op == ir.AndNot) && isZero[y]:
			left = x
		case op == ir.And && isZero[y], op == ir.Or && isZero[x]:
			left = y
		case op == ir.Select && isZero[x]:
			left = f.Arg(v, 2)
		}
		along := []ir.Value{v}
		stays := func(x ir.Value) bool { return !bring(x, &along) }
		if left != ir.None && f.Type(v).Elem != ir.Ptr && isThere(left) && !slices.ContainsFunc(f.Args(v), stays) {
			isZero[v], all = isZero[left], append(all, along...)
		}
	}
	for _, v := range after {
		if slices.Contains(all, v) {
			a.absorbed[branch], a.moved[v] = append(a.absorbed[branch], v), true
		}
	}
}

// copyBranch repeats what has been absorbed in both arms, and leaves the builder to fold it in the second.
func (a *absorber) copyBranch(c *ir.Copier, v ir.Value) {
	f, b, r := a.f, c.B, a.f.Region(v)
	region, gives := b.If(c.Get(r.Args[0]), f.At(v).Flags), slices.Concat(r.Results, a.absorbed[v])
	for i, arm := range [][]ir.Value{r.Body, r.Else} {
		if i > 0 {
			b.Else()
		}
		last := len(arm) - 1
		if c.Body(arm[:last]); !b.Reachable() {
			continue
		}
		c.SetAll(r.Results, c.GetAll(f.Args(arm[last])))
		for _, x := range a.absorbed[v] {
			b.Pos = f.At(x).Pos
			c.Copy(x)
		}
		b.Break(region, c.GetAll(gives)...)
	}
	c.SetAll(gives, b.End())
}
