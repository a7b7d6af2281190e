package weft_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/wefttest"
)

var programs = flag.Int("programs", 30, "how many programs TestRandomControlFlow tries")

// A random program is functions of fuel and x, which call each other with less fuel. Each of its parts
// is made as a pair of closures: one records it, and the other runs it in Go.

const randomVars, randomArray, randomFuncs = 3, 8, 3

type (
	recording struct {
		b      *weft.Builder
		funcs  []func(fuel, x index) index
		shared weft.Slice[index]
		fuel   index
		vars   []weft.Var[index]
		array  weft.Slice[index]
		loops  []weft.Label
	}
	running struct {
		funcs  []func(fuel, x int) int
		shared *[randomArray]int
		fuel   int
		vars   [randomVars]int
		array  [randomArray]int
	}
	expression struct {
		record func(*recording) index
		run    func(*running) int
	}
	statement struct {
		record func(*recording)
		run    func(*running) leaving
	}
	// A leaving is how a statement ends. A return breaks from loop -1.
	leaving struct {
		breaks, continues bool
		loop              int
	}
)

type generator struct{ *rand.Rand }

func (g generator) expression(depth int) expression {
	v, c := g.IntN(randomVars), g.IntN(9)
	if depth == 0 {
		return expression{func(r *recording) index { return r.vars[v].Get().Add(r.b.Int(c)) },
			func(r *running) int { return r.vars[v] + c }}
	}
	x, y := g.expression(depth-1), g.expression(g.IntN(depth))
	switch f := g.IntN(randomFuncs); g.IntN(5) {
	case 0, 1:
		return expression{
			func(r *recording) index { return r.funcs[f](r.fuel.Sub(r.b.Int(1)), x.record(r)) },
			func(r *running) int { return r.funcs[f](r.fuel-1, x.run(r)) },
		}
	case 2:
		return expression{
			func(r *recording) index { return pick(c < 5, r.array, r.shared).At(r.low(x, randomArray)) },
			func(r *running) int { i := x.run(r) & (randomArray - 1); return pick(c < 5, &r.array, r.shared)[i] },
		}
	}
	return expression{
		func(r *recording) index { return x.record(r).Mul(r.b.Int(3)).Sub(y.record(r)) },
		func(r *running) int { first := x.run(r); return first*3 - y.run(r) },
	}
}

// low returns x modulo a power of two.
func (r *recording) low(x expression, n int) index { return weft.And(x.record(r), r.b.Int(n-1)) }

func (g generator) body(depth, loops int) statement {
	all := tabulate(1+g.IntN(3), func(int) statement { return g.statement(depth, loops) })
	return statement{func(r *recording) {
		for _, s := range all {
			s.record(r)
		}
	}, func(r *running) (l leaving) {
		for i := 0; i < len(all) && l == (leaving{}); i++ {
			l = all[i].run(r)
		}
		return l
	}}
}

func (g generator) statement(depth, loops int) statement {
	x, v, shared := g.expression(g.IntN(3)), g.IntN(randomVars), g.IntN(2) == 0
	switch g.IntN(pick(depth == 0, 6, 12)) {
	case 0, 1, 2:
		return statement{func(r *recording) { r.vars[v].Set(x.record(r)) }, func(r *running) (l leaving) { r.vars[v] = x.run(r); return l }}
	case 3:
		return statement{func(r *recording) {
			x, to := x.record(r), pick(shared, r.shared, r.array)
			r.b.Lanes(to.Len(), func(i index) { to.Set(i, to.At(i).Add(weft.Xor(x, i))) })
		}, func(r *running) (l leaving) {
			x, to := x.run(r), pick(shared, r.shared, &r.array)
			for i := range to {
				to[i] += x ^ i
			}
			return l
		}}
	case 4, 5:
		return g.jump(x, g.IntN(loops+1)-1, depth == 0 && g.IntN(3) == 0)
	case 6, 7:
		yes, no := g.body(depth-1, loops), g.body(depth-1, loops)
		return statement{
			func(r *recording) {
				r.b.IfElse(r.low(x, 2).Eq(r.b.Int(0)), func() { yes.record(r) }, func() { no.record(r) })
			},
			func(r *running) leaving { return pick(x.run(r)&1 == 0, yes, no).run(r) },
		}
	case 8:
		arms := tabulate(7, func(int) statement { return g.statement(0, loops) })
		return statement{func(r *recording) {
			cases := map[int]func(){}
			for k, arm := range arms[1:] {
				cases[k+1] = func() { arm.record(r) }
			}
			weft.Switch(r.low(x, 8), cases, func() { arms[0].record(r) })
		}, func(r *running) leaving { return arms[x.run(r)&7%7].run(r) }}
	}
	return g.loop(x, v, g.body(depth-1, loops+1), loops)
}

func (g generator) jump(x expression, loop int, always bool) statement {
	breaks := loop < 0 || g.IntN(2) == 0
	return statement{func(r *recording) {
		r.b.If(r.low(x, 4).Eq(r.b.Int(0)).Or(r.b.Bool(always)), func() {
			if loop < 0 {
				r.b.Return(r.vars[0].Get())
			} else {
				pick(breaks, r.loops[loop].Break, r.loops[loop].Continue)()
			}
		})
	}, func(r *running) leaving {
		return pick(x.run(r)&3 == 0 || always, leaving{breaks, !breaks, loop}, leaving{})
	}}
}

func (g generator) loop(x expression, v int, body statement, number int) statement {
	counted := g.IntN(2) == 0
	return statement{func(r *recording) {
		b, n, next := r.b, r.low(x, 4), weft.NewVar(r.b.Int(0))
		iterate := func(i index) {
			r.loops = append(r.loops[:number], b.Label())
			add(next, b.Int(1))
			add(r.vars[v], i)
			body.record(r)
		}
		if counted {
			b.For(b.Int(0), n, iterate)
		} else {
			b.While(func() weft.Bool { return next.Get().Lt(n) }, func() { iterate(next.Get()) })
		}
	}, func(r *running) leaving {
		for i := range x.run(r) & 3 {
			r.vars[v] += i
			if l := body.run(r); l != (leaving{}) && l.loop != number {
				return l
			} else if l.breaks {
				break
			}
		}
		return leaving{}
	}}
}

func TestRandomControlFlow(t *testing.T) {
	type args struct {
		Shared [randomArray]int
		X      int
	}
	const fuel = 2
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		for seed := range uint64(*programs / pick(backend == weft.LLVM || testing.Short(), 10, 1)) {
			g := generator{rand.New(rand.NewPCG(seed, 0))}
			bodies := tabulate(randomFuncs, func(int) statement { return g.body(2, 0) })
			f := compile(t, func(b *weft.Builder, p *args) {
				funcs, shared := make([]func(fuel, x index) index, randomFuncs), weft.ArrayField(b, p.Shared[:])
				for i, body := range bodies {
					funcs[i] = weft.Define(b, func(fuel, x index) index {
						b.If(fuel.Lt(b.Int(0)), func() { b.Return(x) })
						r := &recording{b: b, funcs: funcs, shared: shared, fuel: fuel, array: weft.NewArray[index](b, randomArray)}
						r.vars = tabulate(randomVars, func(k int) weft.Var[index] { return weft.NewVar(x.Add(b.Int(k))) })
						body.record(r)
						return r.vars[0].Get().Add(r.vars[1].Get()).Add(r.vars[2].Get())
					})
				}
				weft.Field(b, &p.X).Set(funcs[0](b.Int(fuel), weft.Field(b, &p.X).Get()))
			}, backend)
			for x := range 4 {
				got, want, funcs := args{X: x}, args{}, make([]func(fuel, x int) int, randomFuncs)
				for i, body := range bodies {
					funcs[i] = func(fuel, x int) int {
						r := &running{funcs: funcs, shared: &want.Shared, fuel: fuel, vars: [randomVars]int{x, x + 1, x + 2}}
						if fuel < 0 || body.run(r).breaks {
							return r.vars[0]
						}
						return r.vars[0] + r.vars[1] + r.vars[2]
					}
				}
				want.X = funcs[0](fuel, x)
				if err := f.Call(&got); err != nil || got != want {
					t.Fatalf("seed %d, x = %d: got %v, %v, want %v\n%s", seed, x, got, err, want, f.IR())
				}
			}
		}
	})
}
