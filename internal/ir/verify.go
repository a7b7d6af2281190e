package ir

import (
	"fmt"
	"math/bits"
	"slices"
)

// Verify checks that f is well formed. Its error prints the value at fault with all that it depends on.
func Verify(f *Func) error {
	v := &verifier{f: f, visible: make([]bool, f.NumValues())}
	for _, p := range f.Params {
		v.visible[p] = true
	}
	v.body(None, f.Body)
	if v.problem == "" {
		return nil
	}
	return fmt.Errorf("invalid IR in %s: %s\n%s", f.Name, v.problem, f.Explain(v.at))
}

type verifier struct {
	f       *Func
	visible []bool
	open    []Value
	at      Value
	problem string
}

func (v *verifier) require(ok bool, at Value, problem string) bool {
	if !ok && v.problem == "" {
		v.at, v.problem = at, problem
	}
	return ok
}

func (v *verifier) show(values []Value, visible bool) {
	for _, x := range values {
		v.visible[x] = visible
	}
}

func (v *verifier) body(owner Value, body []Value) {
	f := v.f
	v.require(len(body) > 0, owner, "empty body")
	for i, x := range body {
		if i < len(body)-1 {
			v.require(f.FallsThrough(x), x, "instructions follow where control cannot")
		} else {
			v.require(!f.FallsThrough(x), x, "the body does not end in a jump")
		}
		v.require(!v.visible[x], x, "placed twice")
		for _, a := range f.Args(x) {
			v.require(f.IsConst(a) || v.visible[a] && f.Type(a).Elem != Void, x, "an operand is not visible here")
		}
		switch op := f.Op(x); {
		case op.IsRegion():
			v.region(x)
		case op.IsJump():
			v.jump(x)
		default:
			v.instr(x)
		}
		v.visible[x] = true
	}
	v.show(body, false)
	for _, x := range body {
		if f.Op(x).IsRegion() {
			v.show(f.Region(x).Results, false)
		}
	}
}

func (v *verifier) instr(x Value) {
	f, in := v.f, v.f.At(x)
	sig, types := &ops[in.Op].sig, f.argTypes(in)
	lanes := in.Type.Lanes()
	if in.Op <= Result || !sig.accepts(in.Type, types) {
		v.require(false, x, fmt.Sprintf("%v cannot give %v from %v", in.Op, in.Type, slices.Clone(types[:sig.arity])))
		return
	}
	v.require(in.Type.Elem == Void || bits.OnesCount(uint(lanes)) == 1 && lanes <= MaxLanes, x, "the number of lanes is not a power of two")
	switch in.Op {
	case Extract, Insert:
		v.require(0 <= in.Imm && in.Imm < int64(types[0].Lanes()), x, "no such lane")
	case Shuffle:
		order := f.Order(x)
		v.require(len(order) == lanes && slices.Min(order) >= DontCare && slices.Max(order) < 2*types[0].Lanes(), x, "no such lane")
	case MaskF:
		v.require(0 <= in.Imm && in.Imm <= int64(TestNotLe), x, "no such test")
	case Select:
		v.roots(x, in.Args[1:3])
	case Load, Store, StorePacked:
		mask := in.Args[ArgMask]
		v.require(f.Type(mask).Lanes() == f.Accessed(x).Lanes() || f.Is(mask, 1), x, "a vector needs a mask for each lane")
	case Local, Check:
		v.require(in.Imm > 0, x, "the number must be above zero")
	case Require:
		v.require(slices.ContainsFunc(v.open, func(r Value) bool { return f.Op(r) == Attempt }), x, "no attempt encloses it")
	}
}

// roots enforces what lets pointers be rebuilt after the stack has moved.
func (v *verifier) roots(at Value, values []Value) {
	for _, x := range values {
		v.require(v.f.Root(x) == x, at, "a derived pointer may only be used as a buffer")
	}
}

func (v *verifier) match(at Value, values []Value, want []Type) {
	if got := v.f.Types(values); !slices.Equal(got, want) {
		v.require(false, at, fmt.Sprintf("got %v, want %v", got, want))
	}
	v.roots(at, values)
}

func (v *verifier) region(x Value) {
	f, r, op := v.f, v.f.Region(x), v.f.Op(x)
	if op == If {
		v.match(x, r.Args, []Type{Bool.Scalar()})
	}
	if op.IsCounted() {
		v.match(x, r.Args[:2], []Type{I64.Scalar(), I64.Scalar()})
	}
	if op.IsLoop() {
		params, first, _ := f.Carried(x)
		v.match(x, first, f.Types(params))
	}
	v.open = append(v.open, x)
	v.show(r.Params, true)
	v.body(x, r.Body)
	if op == If {
		v.body(x, r.Else)
	}
	v.show(r.Params, false)
	v.open = v.open[:len(v.open)-1]
	v.show(r.Results, true)
}

func (v *verifier) jump(x Value) {
	f, target := v.f, v.f.Target(x)
	switch op := f.Op(x); {
	case op == Return:
		v.match(x, f.Args(x), f.Results)
	case !v.require(slices.Contains(v.open, target), x, "the region does not enclose the jump"):
	case op == Break && v.require(!f.Op(target).IsCounted(), x, "a counted loop has no break"):
		v.match(x, f.Args(x), f.Types(f.Region(target).Results))
	case op == Continue && v.require(f.Op(target).IsLoop(), x, "only a loop can be continued"):
		params, _, _ := f.Carried(target)
		v.match(x, f.Args(x), f.Types(params))
	}
}
