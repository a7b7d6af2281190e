package weft

import (
	"iter"
	"reflect"
	"slices"

	"github.com/weftsimd/weft/internal/flow"
	"github.com/weftsimd/weft/internal/ir"
)

// Define makes body a function of the compiled program, and returns a Go function that records a
// call of it. F is any func type whose parameters and results are Vecs and Masks. Functions may call
// each other and themselves, through variables as Go's closures do, up to [MaxDepth] deep.
//
// The body is recorded once, at the first call. Besides its parameters it can use fields, constants,
// and the values, slices and arrays that were made outside every body before any function was called.
//
// Only recursion, or code that is large and used in many places, needs Define: an ordinary Go function
// that takes and returns values is in effect inlined. So is a defined one inside [Builder.Lanes],
// where it must not be recursive.
func Define[F any](b *Builder, body F) F {
	t := reflect.TypeFor[F]()
	if t.Kind() != reflect.Func || reflect.ValueOf(body).IsNil() {
		misused("Define needs a function, and got %T", body)
	}
	f := &function{b: b.open(), body: reflect.ValueOf(body), params: zerosOf(t.Ins()), results: zerosOf(t.Outs())}
	return reflect.MakeFunc(t, f.call).Interface().(F)
}

// A function is one that Define has made.
type function struct {
	b               *Builder
	body            reflect.Value
	params, results []Value    // zeros of their types
	recorded        *flow.Func // once it has been called outside Lanes
	inlining        bool
}

// An exit is what Return does.
type exit struct {
	results []Value
	block   ir.Value // to leave, if the function is inlined
}

func zerosOf(types iter.Seq[reflect.Type]) (zeros []Value) {
	for t := range types {
		zeros = append(zeros, zeroOf(t))
	}
	return zeros
}

func typesOf(values []Value) []ir.Type {
	types := make([]ir.Type, len(values))
	for i, x := range values {
		types[i] = x.irType()
	}
	return types
}

// reflected returns values as handles of the same types as zeros.
func (b *Builder) reflected(zeros []Value, values []ir.Value) []reflect.Value {
	handles := make([]reflect.Value, len(zeros))
	for i, zero := range zeros {
		handles[i] = reflect.ValueOf(zero.rewrap(b.made(values[i])))
	}
	return handles
}

func (b *Builder) useAll(handles []reflect.Value) []ir.Value {
	values := make([]ir.Value, len(handles))
	for i, h := range handles {
		values[i] = b.use(h.Interface().(Value).unwrap())
	}
	return values
}

func (f *function) call(handles []reflect.Value) []reflect.Value {
	b := f.b.open()
	args := b.useAll(handles)
	if b.inLanes {
		return b.reflected(f.results, f.inline(args))
	}
	if b.rest == nil {
		b.rest = &scope{b: b, fn: b.ir}
		b.leaveTop()
	}
	if f.recorded == nil {
		caller := b.cursor
		f.recorded = b.program.Declare(typesOf(f.params))
		f.recorded.Fast = b.ir.Fast
		b.cursor = cursor{ir: f.recorded}
		f.record(f.recorded.Params, ir.None)
		b.cursor = caller
	}
	return b.reflected(f.results, b.ir.Call(f.recorded, args, typesOf(f.results)))
}

func (f *function) inline(args []ir.Value) []ir.Value {
	b := f.b
	if f.inlining {
		misused("a function that is called inside Lanes cannot be recursive; use a loop, or For instead of Lanes")
	}
	caller := b.cursor
	f.inlining, b.loop = true, Label{}
	f.record(args, b.ir.Block())
	f.inlining, b.cursor = false, caller
	results := b.ir.End()
	for _, never := range f.results[len(results):] { // if the function does not return
		results = append(results, b.ir.Zero(never.irType()))
	}
	return results
}

func (f *function) record(args []ir.Value, block ir.Value) {
	b := f.b
	b.exit = exit{f.results, block}
	b.within(func() { b.leave(b.useAll(f.body.Call(b.reflected(f.params, args)))) })
}

// Return leaves the function that is being recorded, from anywhere in it. The results must be those
// of a function made by [Define], and there are none for the one given to [Compile].
func (b *Builder) Return(results ...Value) {
	want := b.open().exit.results
	if !slices.EqualFunc(results, want, func(x, y Value) bool { return reflect.TypeOf(x) == reflect.TypeOf(y) }) {
		misused("Return got %v, but the function returns %v", goTypesOf(results), goTypesOf(want))
	}
	values := make([]ir.Value, len(results))
	for i, x := range results {
		values[i] = b.use(x.unwrap())
	}
	b.leave(values)
}

func (b *Builder) leave(results []ir.Value) {
	if b.exit.block != ir.None {
		b.ir.Break(b.exit.block, results...)
	} else {
		b.ir.Return(results...)
	}
}

func goTypesOf(values []Value) []reflect.Type {
	types := make([]reflect.Type, len(values))
	for i, x := range values {
		types[i] = reflect.TypeOf(x)
	}
	return types
}
