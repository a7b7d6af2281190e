package ir

import "testing"

func TestMayHaveTwin(t *testing.T) {
	b := NewBuilder("f")
	p, x, c := b.Param("p", Ptr.Scalar(), 0), b.Param("x", I64.Scalar(), 0), b.Param("c", Bool.Scalar(), 0)
	stored := func(op Op) Value {
		v := b.Do(op, x, x)
		b.Store(Address{Buffer: p}, v, None)
		return v
	}
	b.If(c, 0)
	first, alone := stored(Mul), stored(MulHiU)
	b.End()
	second := stored(Mul)
	f := b.Finish()
	for _, tc := range []struct {
		some []Value
		want bool
	}{{nil, false}, {[]Value{alone}, false}, {[]Value{first}, true}, {[]Value{alone, second}, true}, {[]Value{first, second}, true}} {
		if got := f.MayHaveTwin(tc.some, nil); got != tc.want {
			t.Errorf("for %v of\n%v\ngot %v", tc.some, f, got)
		}
	}
}
