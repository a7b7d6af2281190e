// Package driver compares generated kernels with their plain Go functions.
//
// It is copied into each of the fuzzer's modules, and so imports only the
// standard library and x/sys. It works by reflection, so that a kernel costs the compiler
// nothing but itself. Both functions run on the same addresses, one after the
// other, and the memory around their arguments is compared too.
package driver

import (
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

// A Linear is (Mul*n + Add) >> Shift, where n is the length of a trial.
type Linear struct{ Mul, Add, Shift int }

func (l Linear) at(n int) int { return (l.Mul*n + l.Add) >> l.Shift }

// A Param says what a kernel expects of an argument, beyond its type.
type Param struct {
	Name     string
	Len      Linear     // of a string, a slice, or each row of a slice of slices
	Bounds   *[2]Linear // the least and greatest value of an integer, or of a slice's
	MayBeNil bool       // of a pointer
}

// A Case asks for one kernel to be compared.
type Case struct {
	Index  int // of its Pair
	Seed   uint64
	Length int // of every trial, unless 0
	Params []Param
}

// A Pair is two functions of one type. It is an alias so that the kernels can list
// theirs without an import, which weft would have to load.
type Pair = struct{ Generated, Plain any }

// A Verdict is the answer to a Case.
type Verdict struct {
	Trials     int
	Panics     int    // trials in which both panicked, which prove little else
	Difference string // empty if there is none
}

// Main reads cases as JSON from standard input, and writes a verdict after each.
func Main(pairs []Pair) {
	var cases []Case
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		log.Fatal(err)
	}
	for _, c := range cases {
		if err := json.NewEncoder(os.Stdout).Encode(Compare(c, pairs[c.Index])); err != nil {
			log.Fatal(err)
		}
	}
}

// Compare runs trials, short ones first, until the functions differ. It must not be called concurrently.
func Compare(c Case, pair Pair) (v Verdict) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	generated, plain := reflect.ValueOf(pair.Generated), reflect.ValueOf(pair.Plain)
	for _, t := range trials(c) {
		in := t.arguments(c.Params, plain.Type())
		before := in.snapshot()
		want := call(plain, in.args)
		wantMemory := in.snapshot()
		in.restore(before)
		got := call(generated, in.args)

		v.Trials++
		difference := got.difference(want)
		if want.panic != "" {
			v.Panics++ // and memory is unspecified
		} else if difference == "" {
			difference = in.difference(wantMemory)
		}
		if difference != "" {
			in.restore(before)
			v.Difference = difference + "\n" + in.describe(c.Params)
			break
		}
	}
	return v
}

// A mode is what is unusual about a trial's arguments.
type mode int

const (
	separate mode = iota
	inPlace       // slices of one type start at the same element
	overlapping
	short // some slices are too short
	absent
	wild // a slice of indexes holds one that is out of range
)

// modes has as many of each as it deserves.
var modes = []mode{
	separate, separate, separate, separate, separate, separate,
	inPlace, inPlace, overlapping, overlapping, short, absent, wild,
}

type trial struct {
	seed uint64
	n    int
	mode mode
}

func trials(c Case) (list []trial) {
	r := rand.New(rand.NewPCG(c.Seed, 1))
	lengths := []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 256, 257, 1200}
	for _, limit := range []int{12, 40, 80, 300} {
		for range 8 {
			lengths = append(lengths, 1+r.IntN(limit))
		}
	}
	slices.Sort(lengths)
	for _, n := range lengths {
		if c.Length != 0 {
			n = c.Length
		}
		list = append(list, trial{r.Uint64(), n, modes[r.IntN(len(modes))]})
	}
	return list
}

// An outcome is how a call ended.
type outcome struct {
	results []reflect.Value
	panic   string // its kind
}

func call(f reflect.Value, args []reflect.Value) (o outcome) {
	defer func() {
		if p := recover(); p != nil {
			o.panic = panicKind(p)
		}
	}()
	return outcome{results: f.Call(args)}
}

var runtimeErrors = []string{
	"index out of range", "slice bounds out of range", "nil pointer dereference", "divide by zero", "negative shift",
}

func panicKind(p any) string {
	err, ok := p.(runtime.Error)
	if !ok {
		return fmt.Sprintf("%T(%#[1]v)", p)
	}
	if _, ok := p.(interface{ Addr() uintptr }); ok {
		return "a fault outside its arguments"
	}
	for _, kind := range runtimeErrors {
		if strings.Contains(err.Error(), kind) {
			return kind
		}
	}
	return err.Error()
}

func (o outcome) String() string {
	if o.panic != "" {
		return "panics with " + o.panic
	}
	return "returns"
}

func (o outcome) difference(want outcome) string {
	if o.panic != want.panic {
		return fmt.Sprintf("the kernel %v, but Go %v", o, want)
	}
	for i, got := range o.results {
		if !layoutOf(got.Type()).equal(bytesOf(got), bytesOf(want.results[i])) {
			return fmt.Sprintf("result %d is %v, but Go gives %v", i+1, got, want.results[i])
		}
	}
	return ""
}
