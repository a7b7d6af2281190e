package weft_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/weftsimd/weft"
)

type misuseArgs struct {
	X     []float32
	Order []int
	Flags []bool
	N     int
}

func TestMisuseNamesTheLine(t *testing.T) {
	var place string
	// here marks the line on which it is called as the one at fault.
	here := func() {
		_, file, line, _ := runtime.Caller(1)
		place = fmt.Sprintf("%s:%d: weft: ", file, line)
	}
	var (
		b     *weft.Builder
		p     *misuseArgs
		n     index
		x     weft.Slice[weft.Val[float32]]
		stale index
	)
	compile(t, func(b *weft.Builder, _ *misuseArgs) { stale = b.Int(1) })
	four := func() weft.Vec[int, weft.X4] { return weft.Splat[weft.X4](n) }
	branch := func(body func()) { b.If(n.Gt(b.Int(0)), body) }
	inFunction := func(body func()) { weft.Define(b, body)() }
	for want, misuse := range map[string]func(){
		"this value is used outside the body": func() {
			var inner index
			branch(func() { inner = n.Neg() })
			func() { here(); inner.Neg() }()
		},
		"this Var is used outside the body": func() {
			var inner weft.Var[index]
			branch(func() { inner = weft.NewVar(n) })
			func() { here(); inner.Set(n) }()
		},
		"this Slice is used outside the body": func() {
			branch(func() { x = x.Slice(n, n) })
			func() { here(); x.Len() }()
		},
		"the loop of this Label": func() {
			var label weft.Label
			b.For(n, n, func(index) { label = b.Label() })
			func() { here(); label.Break() }()
		},
		"belongs to another call of Compile": func() {
			_, err := weft.Compile(func(b *weft.Builder, p *misuseArgs) { here(); weft.Field(b, &p.N).Set(n) })
			panic(err)
		},
		"only while the function given to Compile runs": func() { here(); n.Add(stale) },
		"this value was never set":                      func() { here(); n.Add(index{}) },
		"this Var was never set":                        func() { here(); weft.Var[index]{}.Get() },
		"this Slice was never set":                      func() { here(); weft.Slice[index]{}.At(n) },
		"there is no loop here":                         func() { here(); b.Break() },
		"not a field of the struct":                     func() { here(); weft.Field(b, new(int)) },
		"there is no lane 4 among 4":                    func() { here(); four().Lane(4) },
		"there is no lane 8 among 8":                    func() { here(); weft.Shuffle[weft.X2](four(), four(), 0, 8) },
		"there is no lane -2 among 4":                   func() { here(); four().Swizzle(0, 1, 2, -2) },
		"3 lane numbers for a result with 4":            func() { here(); four().Swizzle(0, 1, 2) },
		"Consts got 3 numbers for 4 lanes":              func() { here(); weft.Consts[weft.X4](b, 1, 2, 3) },
		"Bitcast from 4 bytes to 2":                     func() { here(); weft.Bitcast[uint8, weft.X2](x.At(n)) },
		"a Table cannot be stored to":                   func() { here(); weft.Table(b, []int{1}).Set(n, n) },
		"can be viewed only as Masks":                   func() { here(); weft.View[weft.Val[byte]](weft.BoolsField(b, &p.Flags)) },
		"cannot make an array of -1 elements":           func() { here(); weft.NewArray[index](b, -1) },
		"cannot make an array of 1000000 elements":      func() { here(); weft.NewArray[index](b, 1e6) },
		"weft.Value is not a Vec or a Mask":             func() { here(); weft.NewVar[weft.Value](n) },
		"int is not a Vec or a Mask":                    func() { here(); weft.Define(b, func(int) {}) },
		"Define needs a function":                       func() { here(); weft.Define(b, 3) },
		"but the function returns []":                   func() { here(); b.Return(n) },
		"cannot use another's Var":                      func() { v := weft.NewVar(n); inFunction(func() { here(); v.Get() }) },
		"pass this as an argument":                      func() { branch(func() { m := n.Neg(); inFunction(func() { here(); m.Neg() }) }) },
		"before the first call": func() {
			inFunction(func() {})
			m := n.Neg()
			inFunction(func() { here(); m.Neg() })
		},
		"a vector cannot be used inside Lanes": func() { b.Lanes(n, func(index) { here(); weft.Load[weft.X4](x, n) }) },
		"a function can use only its parameters": func() {
			v := weft.NewVar(n)
			b.IfElse(n.Gt(b.Int(0)), func() { v.Set(n.Neg()) }, func() { inFunction(func() {}); b.Return() })
			m := v.Get()
			inFunction(func() { here(); m.Neg() })
		},
		"inside Lanes cannot be recursive": func() {
			var f func()
			f = weft.Define(b, func() { here(); f() })
			b.Lanes(n, func(index) { f() })
		},
		"pass weft.Fast() to Compile": func() {
			sum := weft.NewVar(weft.Const[float32](b, 0))
			func() { here(); b.Lanes(n, func(i index) { sum.Set(sum.Get().Add(x.At(i))) }) }()
			x.Set(n, sum.Get())
		},
		"cannot carry the Var of line": func() {
			v := weft.NewVar(n)
			func() { here(); b.Lanes(n, func(i index) { v.Set(v.Get().Mul(v.Get()).Add(i)) }) }()
			weft.Field(b, &p.N).Set(v.Get())
		},
		"that is made by For": func() {
			b.Lanes(n, func(i index) {
				last := func() weft.Val[float32] { here(); return x.At(i) }()
				x.Set(i.Add(b.Int(1)), weft.Sqrt(last))
			})
		},
		"say so with IndependentLanes": func() {
			order := weft.SliceField(b, &p.Order)
			b.Lanes(n, func(i index) {
				old := func() weft.Val[float32] { here(); return x.At(order.At(i)) }()
				x.Set(order.At(i), weft.Sqrt(old))
			})
		},
	} {
		for _, backend := range []weft.Backend{weft.Native, weft.Interpreter} {
			_, err := weft.Compile(func(builder *weft.Builder, args *misuseArgs) {
				b, p = builder, args
				n, x = weft.Field(b, &p.N).Get(), weft.SliceField(b, &p.X)
				misuse()
			}, backend)
			if err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), want) {
				t.Errorf("got  %v\nwant %s...%s...", err, place, want)
			}
		}
	}
}

func TestBadOptions(t *testing.T) {
	recursive := func(b *weft.Builder, _ *struct{}) {
		var f func()
		f = weft.Define(b, func() {
			a := weft.NewArray[index](b, 1000)
			f()
			a.Set(a.At(b.Int(0)), b.Int(1))
		})
		f()
	}
	for want, option := range map[string]weft.Option{
		"weft: MaxDepth is 0":        weft.MaxDepth(0),
		"lower MaxDepth":             weft.MaxDepth(1000),
		"weft: there is no back end": weft.Backend(9),
	} {
		if _, err := weft.Compile(recursive, option); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOtherPanicsPassThrough(t *testing.T) {
	defer func() {
		if r := recover(); r != "mine" {
			t.Errorf("recovered %v", r)
		}
	}()
	weft.Compile(func(*weft.Builder, *struct{}) { panic("mine") })
}
