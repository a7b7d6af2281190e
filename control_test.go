package weft_test

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/wefttest"
)

// A program maps one int to another, in a builder and in Go.
type program struct {
	name  string
	build func(b *weft.Builder, n index) index
	want  func(n int) int
}

func mod(x index, m int) index { return weft.Rem(x, x.Const(m)) }

func multiple(x index, of int) weft.Bool { return mod(x, of).Eq(x.Const(0)) }

func checkPrograms(t *testing.T, inputs []int, programs ...program) {
	type args struct{ In, Out []int }
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		for _, p := range programs {
			f := compile(t, func(b *weft.Builder, a *args) {
				in, out := weft.SliceField(b, &a.In), weft.SliceField(b, &a.Out)
				b.For(b.Int(0), in.Len(), func(i index) { out.Set(i, p.build(b, in.At(i))) })
			}, backend)
			a := args{inputs, make([]int, len(inputs))}
			err := f.Call(&a)
			if want := tabulate(len(inputs), func(i int) int { return p.want(inputs[i]) }); err != nil || !slices.Equal(a.Out, want) {
				t.Errorf("%s of %v: %v\ngot  %v\nwant %v", p.name, inputs, err, a.Out, want)
			}
		}
	})
}

var smallInputs = []int{-2, 0, 1, 2, 3, 4, 5, 6, 7, 9, 12}

// nest has every kind of jump. Each use of step may be a real call.
func nest(b *weft.Builder, n index, step func(index) index) index {
	sum := weft.NewVar(b.Int(0))
	b.For(b.Int(1), n, func(i index) {
		outer, j := b.Label(), weft.NewVar(i)
		b.If(multiple(i, 5), b.Continue)
		b.While(func() weft.Bool { return step(j.Get()).Lt(b.Int(40)) }, func() {
			j.Set(step(j.Get()))
			b.If(multiple(j.Get(), 7), outer.Continue)
			b.If(sum.Get().Gt(b.Int(230)), outer.Break)
			b.IfElse(multiple(j.Get(), 3), b.Continue, func() { add(sum, step(i).Add(j.Get())) })
			b.If(multiple(sum.Get(), 11), b.Break)
		})
		add(sum, b.Int(1))
	})
	return sum.Get()
}

func nestInGo(n int) (sum int) {
outer:
	for i := 1; i < n; i++ {
		if i%5 == 0 {
			continue
		}
		for j := i; 2*j+1 < 40; {
			switch j = 2*j + 1; {
			case j%7 == 0:
				continue outer
			case sum > 230:
				break outer
			case j%3 == 0:
				continue
			}
			if sum += 2*i + 1 + j; sum%11 == 0 {
				break
			}
		}
		sum++
	}
	return sum
}

func twicePlusOne(x index) index { return x.Add(x).Add(x.Const(1)) }

func TestLoops(t *testing.T) {
	checkPrograms(t, smallInputs,
		program{"jumps", func(b *weft.Builder, n index) index { return nest(b, n, twicePlusOne) }, nestInGo},
		program{"code after a jump", func(b *weft.Builder, n index) index {
			v := weft.NewVar(n)
			b.Loop(func() {
				add(v, n)
				b.Break()
				b.For(n, v.Get(), func(i index) { add(v, weft.NewArray[index](b, 2).At(i)) })
			})
			return v.Get()
		}, func(n int) int { return 2 * n }},
		program{"vector and mask variables", func(b *weft.Builder, n index) index {
			v := weft.NewVar(weft.Consts[weft.X4, int16](b, 1, 2, 3, 4))
			grown := weft.NewVar(weft.SplatMask[weft.X4](b.Bool(false)))
			b.For(b.Int(0), n, func(index) {
				grown.Set(v.Get().Gt(v.Get().Const(20)))
				v.Set(weft.Select(grown.Get(), v.Get(), v.Get().Add(v.Get())))
			})
			return weft.Convert[int](v.Get().Sum()).Add(weft.Convert[int](grown.Get().Bits()))
		}, func(n int) (sum int) {
			for k := range 4 {
				v, grown := k+1, false
				for range n {
					if grown = v > 20; !grown {
						v *= 2
					}
				}
				sum += v + pick(grown, 1<<k, 0)
			}
			return sum
		}},
		program{"arrays start at zero", func(b *weft.Builder, n index) index {
			a := weft.NewArray[weft.Vec[uint8, weft.X4]](b, 13)
			old := weft.Convert[int](a.At(n.Abs()).Sum())
			a.Set(n.Abs(), weft.Consts[weft.X4, uint8](b, 1, 2, 3, 4))
			return old.Add(weft.Convert[int](weft.View[weft.Val[uint8]](a).At(b.Int(4*2 + 3))))
		}, func(n int) int { return pick(n == 2 || n == -2, 4, 0) }},
	)
}

func switchOver[T weft.Integer](name string, keys ...T) program {
	return program{name, func(b *weft.Builder, n index) index {
		result, cases := weft.NewVar(b.Int(-1)), map[T]func(){}
		for i, key := range keys {
			cases[key] = func() { result.Set(n.Mul(b.Int(i + 2))) }
		}
		weft.Switch(weft.Convert[T](n), cases, func() { result.Set(n.Neg()) })
		return result.Get()
	}, func(n int) int {
		i := slices.Index(keys, T(n))
		return pick(i < 0, -n, n*(i+2))
	}}
}

func TestSwitch(t *testing.T) {
	inputs := append(tabulate(300, func(i int) int { return i - 20 }), math.MinInt, math.MinInt+1, math.MaxInt, 1000, 1<<20)
	checkPrograms(t, inputs,
		switchOver[int]("no cases"),
		switchOver("one case", 3),
		switchOver("dense", 0, 1, 2, 3, 4, 5, 6, 7, 8),
		switchOver("gaps", -5, -4, -2, 1, 2, 3, 7, 8, 11),
		switchOver("sparse", -7, 9, 100, 1000, 1<<20),
		switchOver("clusters", math.MinInt, 1, 2, 3, 4, 5, 6, 7, 200, 201, 202, 203, 204, 205, 206, math.MaxInt),
		switchOver("at the end of the range", math.MaxInt-5, math.MaxInt-4, math.MaxInt-3, math.MaxInt-2, math.MaxInt-1, math.MaxInt),
		switchOver("every byte", tabulate(256, func(i int) uint8 { return uint8(i) })...),
		switchOver[int8]("signed bytes", -128, -3, -2, -1, 0, 1, 2, 127),
		switchOver[uint64]("large unsigned", math.MaxUint64-2, math.MaxUint64-1, math.MaxUint64, 0, 1, 2),
	)
}

func fibonacci(n int) int {
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

func TestFunctions(t *testing.T) {
	checkPrograms(t, smallInputs,
		program{"Fibonacci", func(b *weft.Builder, n index) index {
			var fib func(index) index
			fib = weft.Define(b, func(n index) index {
				b.If(n.Lt(b.Int(2)), func() { b.Return(n) })
				return fib(n.Sub(b.Int(1))).Add(fib(n.Sub(b.Int(2))))
			})
			return fib(n)
		}, fibonacci},
		program{"calls among jumps", func(b *weft.Builder, n index) index { return nest(b, n, weft.Define(b, twicePlusOne)) }, nestInGo},
		program{"calls among jumps in a function", func(b *weft.Builder, n index) index {
			step := weft.Define(b, twicePlusOne)
			return weft.Define(b, func(n index) index { return nest(b, n, step) })(n)
		}, nestInGo},
		program{"mutual recursion", func(b *weft.Builder, n index) index {
			var even, odd func(index) weft.Bool
			parity := func(other *func(index) weft.Bool, ofZero bool) func(index) weft.Bool {
				return weft.Define(b, func(n index) weft.Bool {
					b.If(n.Eq(b.Int(0)), func() { b.Return(b.Bool(ofZero)) })
					return (*other)(n.Sub(b.Int(1)))
				})
			}
			even, odd = parity(&odd, true), parity(&even, false)
			return weft.Convert[int](even(n.Abs()).Bits())
		}, func(n int) int { return 1 - n&1 }},
		program{"vectors, masks and several results", func(b *weft.Builder, n index) index {
			type floats = weft.Vec[float64, weft.X16]
			f := weft.Define(b, func(x floats, by weft.Val[int8], m weft.Mask[weft.X16]) (weft.Mask[weft.X16], floats, weft.Val[int8]) {
				return m.Not(), weft.Select(m, x.Mul(weft.Splat[weft.X16](weft.Convert[float64](by))), x), by.Neg()
			})
			first := weft.Splat[weft.X16](weft.Convert[float64](n))
			m, x, by := f(first, weft.Const[int8](b, 3), weft.MaskFromBits[weft.X16](weft.Const[uint32](b, 0x0107)))
			_, x, _ = f(x, by, m)
			return weft.Convert[int](x.Add(first).Sum())
		}, func(n int) int { return 4*3*n - 12*3*n + 16*n }},
		program{"an array in each frame", func(b *weft.Builder, n index) index {
			var f func(index) index
			f = weft.Define(b, func(n index) index {
				b.If(n.Le(b.Int(0)), func() { b.Return(b.Int(0)) })
				own := weft.NewArray[index](b, 13).Slice(b.Int(0), n.Add(b.Int(1)))
				b.Lanes(own.Len(), func(i index) { own.Set(i, i.Mul(n)) })
				sum := weft.NewVar(f(n.Sub(b.Int(1))))
				b.Lanes(own.Len(), func(i index) { add(sum, own.At(i)) })
				return sum.Get()
			})
			return f(n)
		}, func(n int) (sum int) {
			for ; n > 0; n-- {
				sum += n * n * (n + 1) / 2
			}
			return sum
		}},
		program{"a call that is never reached", func(b *weft.Builder, n index) index {
			b.If(b.Bool(false), func() { weft.Define(b, twicePlusOne)(n) })
			return n
		}, func(n int) int { return n }},
	)
}

func TestFunctionsShareMemory(t *testing.T) {
	type args struct {
		Keys   []int
		Swaps  int
		Sorted bool
	}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		f := compile(t, func(b *weft.Builder, p *args) {
			keys, spare, one := weft.SliceField(b, &p.Keys), weft.NewArray[index](b, 1), b.Int(1)
			swap := weft.Define(b, func(i, j index) {
				spare.Set(b.Int(0), keys.At(i))
				keys.Set(i, keys.At(j))
				keys.Set(j, spare.At(b.Int(0)))
				add(weft.Field(b, &p.Swaps), one)
			})
			var sort func(from, last index)
			sort = weft.Define(b, func(from, last index) {
				b.If(from.Ge(last), func() { b.Return() })
				own, middle := weft.SliceField(b, &p.Keys), weft.NewVar(from)
				b.For(from, last, func(i index) {
					b.If(own.At(i).Lt(own.At(last)), func() {
						swap(i, middle.Get())
						add(middle, one)
					})
				})
				swap(middle.Get(), last)
				sort(from, middle.Get().Sub(one))
				sort(middle.Get().Add(one), last)
			})
			sort(b.Int(0), keys.Len().Sub(one))
			weft.BoolField(b, &p.Sorted).Set(b.Bool(true))
		}, backend)
		a := args{Keys: tabulate(101, func(i int) int { return i * 37 % 101 })}
		err := f.Call(&a)
		if err != nil || !a.Sorted || a.Swaps == 0 || !slices.Equal(a.Keys, tabulate(101, func(i int) int { return i })) {
			t.Errorf("got %+v, %v", a, err)
		}
	})
}

func TestDepthLimit(t *testing.T) {
	type args struct{ Depth, Reached int }
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		limits := map[int][]weft.Option{1000: {backend}, 1: {backend, weft.MaxDepth(1)}, 20000: {backend, weft.MaxDepth(20000)}}
		for limit, options := range limits {
			f := compile(t, func(b *weft.Builder, p *args) {
				var descend func(index) index
				descend = weft.Define(b, func(n index) index {
					b.If(n.Eq(b.Int(1)), func() { b.Return(n) })
					return descend(n.Sub(b.Int(1))).Add(b.Int(1))
				})
				weft.Field(b, &p.Reached).Set(descend(weft.Field(b, &p.Depth).Get()))
			}, options...)
			if a := (args{Depth: limit}); f.Call(&a) != nil || a.Reached != limit {
				t.Errorf("with a limit of %d, it reached %d", limit, a.Reached)
			}
			if err := f.Call(&args{Depth: limit + 1}); !errors.Is(err, weft.ErrDepth) {
				t.Errorf("past a limit of %d: got %v", limit, err)
			}
		}
	})
}

type laneArgs struct {
	In, Out []int32
	Keep    []bool
	Result  int32
}

func TestLanes(t *testing.T) {
	type (
		number = weft.Val[int32]
		slice  = weft.Slice[number]
	)
	squares := tabulate(16, func(i int) int32 { return int32(i * i) })
	slot := func(x number, mask int32) index { return weft.Convert[int](weft.And(x, x.Const(mask))) }
	tests := []struct {
		name string
		body func(b *weft.Builder, p *laneArgs, in, out slice, i index)
		inGo func(a *laneArgs, i int) (stop bool)
	}{
		{"an inner loop", func(b *weft.Builder, _ *laneArgs, in, out slice, i index) {
			x := weft.NewVar(in.At(i))
			b.While(func() weft.Bool { return x.Get().Gt(x.Get().Const(9)) }, func() { x.Set(x.Get().Div(x.Get().Const(3))) })
			out.Set(i, x.Get())
		}, func(a *laneArgs, i int) bool {
			for a.Out[i] = a.In[i]; a.Out[i] > 9; {
				a.Out[i] /= 3
			}
			return false
		}},
		{"packing into a field's count", func(b *weft.Builder, p *laneArgs, in, out slice, i index) {
			n := weft.Field(b, &p.Result)
			b.If(weft.BoolsField(b, &p.Keep).At(i).Not(), b.Continue)
			out.Set(weft.Convert[int](n.Get()), in.At(i))
			n.Set(n.Get().Add(n.Get().Const(1)))
		}, func(a *laneArgs, i int) bool {
			if a.Keep[i] {
				a.Out[a.Result] = a.In[i]
				a.Result++
			}
			return false
		}},
		{"a search that returns", func(b *weft.Builder, p *laneArgs, in, out slice, i index) {
			b.If(in.At(i).Eq(weft.Const[int32](b, 77)), func() {
				weft.Field(b, &p.Result).Set(weft.Convert[int32](i))
				b.Return()
			})
			weft.BoolsField(b, &p.Keep).Set(i, in.At(i).Gt(weft.Const[int32](b, 50)))
		}, func(a *laneArgs, i int) bool {
			if a.In[i] == 77 {
				a.Result = int32(i)
				return true
			}
			a.Keep[i] = a.In[i] > 50
			return false
		}},
		{"a histogram of a table", func(b *weft.Builder, _ *laneArgs, in, out slice, i index) {
			bin := slot(in.At(i), 7)
			out.Set(bin, out.At(bin).Add(weft.Table(b, squares).At(slot(in.At(i), 15))))
		}, func(a *laneArgs, i int) bool {
			a.Out[a.In[i]&7] += squares[a.In[i]&15]
			return false
		}},
		{"a switch, an array and a function", func(b *weft.Builder, _ *laneArgs, in, out slice, i index) {
			own := weft.NewArray[number](b, 4)
			clamp := weft.Define(b, func(x number) number {
				b.If(x.Gt(x.Const(60)), func() { b.Return(x.Const(60)) })
				return x
			})
			cases := map[int]func(){}
			for k := range 6 {
				cases[k] = func() { own.Set(b.Int(k%4), clamp(in.At(i))) }
			}
			weft.Switch(slot(in.At(i), 7), cases, b.Continue)
			out.Set(i, own.At(weft.And(i, b.Int(3))))
		}, func(a *laneArgs, i int) bool {
			if k := int(a.In[i] & 7); k < 6 {
				a.Out[i] = pick(k%4 == i%4, min(a.In[i], 60), 0)
			}
			return false
		}},
		{"a window", func(b *weft.Builder, _ *laneArgs, in, out slice, i index) {
			b.If(i.Add(b.Int(3)).Gt(in.Len()), b.Break)
			window := in.Slice(i, i.Add(b.Int(3)))
			out.Set(i, window.At(b.Int(2)).Sub(weft.LoadBytes[number](weft.View[weft.Val[byte]](window), b.Int(4))))
		}, func(a *laneArgs, i int) bool {
			if i+3 <= len(a.In) {
				a.Out[i] = a.In[i+2] - a.In[i+1]
			}
			return false
		}},
	}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		for _, test := range tests {
			f := compile(t, func(b *weft.Builder, p *laneArgs) {
				in, out := weft.SliceField(b, &p.In), weft.SliceField(b, &p.Out)
				b.Lanes(in.Len(), func(i index) { test.body(b, p, in, out, i) })
			}, backend)
			for _, n := range []int{0, 1, 7, 33, 150} {
				fresh := func() laneArgs {
					return laneArgs{tabulate(n, func(i int) int32 { return int32(i * 37 % 151) }), make([]int32, n+8),
						tabulate(n, func(i int) bool { return i%3 != 1 }), 0}
				}
				got, want := fresh(), fresh()
				f.Call(&got)
				for i := 0; i < n && !test.inGo(&want, i); i++ {
				}
				if !slices.Equal(got.Out, want.Out) || !slices.Equal(got.Keep, want.Keep) || got.Result != want.Result {
					t.Errorf("%s:\ngot  %v\nwant %v", test.name, got, want)
				}
			}
		}
	})
}

func TestLanesOverOverlappingSlices(t *testing.T) {
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		f := compile(t, saxpy, backend)
		for _, shift := range []int{-40, -1, 0, 1, 3, 40} {
			got := tabulate(200, func(i int) float32 { return float32(i) })
			want := slices.Clone(got)
			f.Call(&saxpyArgs{0.5, got[50:150], got[50+shift:]})
			for i := 50; i < 150; i++ {
				want[i+shift] += 0.5 * want[i]
			}
			if !slices.Equal(got, want) {
				t.Errorf("shifted by %d:\ngot  %v\nwant %v", shift, got, want)
			}
		}
	})
}

func TestOnlyDenseSwitchesAreTables(t *testing.T) {
	indirectJump := regexp.MustCompile(`JMP [A-Z][A-Z0-9]+\n|// br x`)
	for _, test := range []struct {
		program
		tables int
	}{
		{switchOver("dense", 0, 1, 2, 3, 4, 5, 6, 7, 8), 1},
		{switchOver("gaps", -5, -4, -2, 1, 2, 3, 7, 8, 11), 1},
		{switchOver[int8]("signed bytes", -3, -2, -1, 0, 1, 2), 1},
		{switchOver("every byte", tabulate(256, func(i int) uint8 { return uint8(i) })...), 1},
		{switchOver("two clusters", 1, 2, 3, 4, 5, 6, 1001, 1002, 1003, 1004, 1005, 1006), 2},
		{switchOver("sparse", -7, 9, 100, 1000, 1<<20), 0},
	} {
		f := compile(t, func(b *weft.Builder, p *int) { weft.Field(b, p).Set(test.build(b, weft.Field(b, p).Get())) })
		if text := f.Assembly(); text != "" && len(indirectJump.FindAllString(text, -1)) != test.tables {
			t.Errorf("%s: want %d tables in\n%.3000s\n%.2000s", test.name, test.tables, text, f.IR())
		}
	}
}
