package weft_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/weftsimd/weft"
)

type fuzzArgs struct {
	X, Y  []int32
	Bytes []byte
	N     int
}

type (
	number = weft.Val[int32]
	vector = weft.Vec[int32, weft.X8]
)

// A player makes the calls that a tape spells. Unless the tape says to be careless, it forgets each
// handle at the end of its body, as a user must.
type player struct {
	b        *weft.Builder
	tape     []byte
	careless bool
	depth    int
	handles
}

type handles struct {
	numbers []number
	vectors []vector
	vars    []weft.Var[number]
	slices  []weft.Slice[number]
	labels  []weft.Label
	funcs   []func(number) number
	bytes   weft.Slice[weft.Val[byte]]
}

func (p *player) next() (c int) {
	if len(p.tape) > 0 {
		c, p.tape = int(p.tape[0]), p.tape[1:]
	}
	return c
}

// recent returns one of the last few, or the zero T if there are none.
func recent[T any](p *player, all []T) (x T) {
	if len(all) > 0 {
		x = all[len(all)-1-p.next()%len(all)]
	}
	return x
}

func (p *player) number() number { return recent(p, p.numbers) }

// index is usually in range.
func (p *player) index() index {
	x := p.number()
	return weft.Convert[int](pick(p.next()%16 == 15, x, weft.And(x, x.Const(15))))
}

func (p *player) test() weft.Bool { return p.number().Lt(p.number()) }

func (p *player) body() {
	outer := p.handles
	p.depth++
	for n := p.next() % 6; n > 0 && p.depth < 5; n-- {
		p.step()
	}
	if p.depth--; !p.careless {
		p.handles = outer
	}
}

func (p *player) iteration(i index) {
	outer := p.handles
	p.numbers, p.labels = append(p.numbers, weft.Convert[int32](i)), append(p.labels, p.b.Label())
	if p.body(); !p.careless {
		p.handles = outer
	}
}

func fuzzOp[N weft.Width](p *player, x, y weft.Vec[int32, N]) weft.Vec[int32, N] {
	type v = weft.Vec[int32, N]
	ops := []func(x, y v) v{
		v.Add, v.Sub, v.Mul, v.Min, v.Max, v.Div, weft.Xor[int32, N], weft.And[int32, N], weft.Shr[int32, N], weft.AddSat[int32, N],
		weft.MulHigh[int32, N],
		func(x, y v) v { return weft.Select(x.Gt(y), x.Abs(), weft.OnesCount(y)) },
		func(x, y v) v { return weft.Convert[int32](weft.ConvertSat[uint8](x).Add(weft.Convert[uint8](y))) },
	}
	return recent(p, ops)(x, y)
}

func (p *player) step() {
	b, s := p.b, recent(p, p.slices)
	give := func(x number) { p.numbers = append(p.numbers, x) }
	giveVector := func(x vector) { p.vectors = append(p.vectors, x) }
	vector := func() vector { return recent(p, p.vectors) }
	recent(p, []func(){
		func() { give(weft.Const(b, int32(int8(p.next())))) },
		func() { give(fuzzOp(p, p.number(), p.number())) },
		func() { give(fuzzOp(p, p.number(), p.number())) },
		func() { give(s.At(p.index())) },
		func() { s.Set(p.index(), p.number()) },
		func() { give(recent(p, p.vars).Get()) },
		func() { v := recent(p, p.vars); v.Set(fuzzOp(p, v.Get(), p.number())) },
		func() { p.vars = append(p.vars, weft.NewVar(p.number())) },
		func() { b.IfElse(p.test(), p.body, p.body) },
		func() {
			weft.Switch(p.number(), map[int32]func(){0: p.body, 1: nil, 2: p.body, int32(p.next()): p.body}, p.body)
		},
		func() { b.For(b.Int(0), b.Int(p.next()%4), p.iteration) },
		func() { b.Lanes(s.Len().Min(b.Int(70>>p.depth)), p.iteration) },
		func() {
			if len(p.labels) > 0 || p.careless {
				l := recent(p, p.labels)
				b.If(p.test(), pick(p.next()%2 == 0, l.Break, l.Continue))
			}
		},
		func() { p.slices = append(p.slices, s.Slice(p.index(), s.Len())) },
		func() { p.slices = append(p.slices, weft.NewArray[number](b, p.next()-1)) },
		func() { give(weft.LoadBytes[number](p.bytes, p.index())) },
		func() { weft.StoreBytes(p.bytes, p.index(), p.number()) },
		func() { giveVector(fuzzOp(p, vector(), vector())) },
		func() { giveVector(weft.GatherMasked(s, vector(), vector().Lt(vector()))) },
		func() { weft.StoreMasked(s, p.index(), vector(), vector().Lt(vector())) },
		func() { giveVector(vector().WithLane(p.next()%9, p.number())) },
		func() { give(vector().Sum()) },
		func() { give(recent(p, p.funcs)(p.number())) },
	})()
}

func play(tape []byte) func(*weft.Builder, *fuzzArgs) {
	return func(b *weft.Builder, a *fuzzArgs) {
		p := &player{b: b, tape: tape}
		p.careless = p.next()%4 == 0
		x, n := weft.SliceField(b, &a.X), weft.Field(b, &a.N)
		p.slices, p.bytes = []weft.Slice[number]{x, weft.SliceField(b, &a.Y)}, weft.SliceField(b, &a.Bytes)
		p.numbers, p.vectors = []number{weft.Convert[int32](n.Get()), x.At(b.Int(1))}, []vector{weft.Load[weft.X8](x, b.Int(0))}
		shared := p.handles
		p.funcs = append(p.funcs, weft.Define(b, func(x number) number {
			caller := p.handles
			defer func() { p.handles = caller }()
			p.handles, p.funcs = shared, caller.funcs
			p.numbers, p.vars = []number{x}, []weft.Var[number]{weft.NewVar(x)}
			add(n, b.Int(1))
			b.If(n.Get().Lt(b.Int(40)), p.body) // which bounds the recursion
			return p.vars[0].Get()
		}))
		p.vars = []weft.Var[number]{weft.NewVar(p.number())}
		for len(p.tape) > 0 {
			p.step()
		}
		x.Set(b.Int(0), p.vars[0].Get().Add(p.number()))
	}
}

// FuzzBuilder makes any calls, right or wrong. What Compile accepts must do as machine code what it
// does in the interpreter.
func FuzzBuilder(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		f.Add(tabulate(10+random.IntN(50), func(int) byte { return byte(random.Uint32()) }))
	}
	f.Fuzz(func(t *testing.T, tape []byte) {
		run := func(backend weft.Backend) (a fuzzArgs, failure string) {
			fn, err := weft.Compile(play(tape[:min(len(tape), 300)]), backend, weft.MaxDepth(8))
			if err != nil {
				if !strings.Contains(err.Error(), "fuzz_test.go:") {
					t.Fatalf("the error names no line: %v", err)
				}
				return a, "refused"
			}
			a.X = tabulate(70, func(k int) int32 { return int32(k*k%23 - 3) })
			a.Y, a.Bytes = a.X[len(tape)%50:], make([]byte, 20)
			// Loops within recursion may be too much for the interpreter. Machine code has no such excuse.
			ctx, cancel := context.WithTimeout(t.Context(), pick(backend == weft.Interpreter, 2*time.Second, time.Hour))
			defer cancel()
			panicked := panicOf(t, func() { err = fn.CallContext(ctx, &a) }) != ""
			if errors.Is(err, context.DeadlineExceeded) {
				t.Skip("the program runs for too long")
			}
			if panicked || err != nil { // lanes may meet their panics in any order
				return fuzzArgs{}, fmt.Sprint("stopped: ", err)
			}
			return a, ""
		}
		want, wantFailure := run(weft.Interpreter)
		if got, failure := run(weft.Native); failure != wantFailure || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v %s, want %v %s", got, failure, want, wantFailure)
		}
	})
}
