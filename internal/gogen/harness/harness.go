// Package harness is the code that a package's generated fuzz tests share. Nothing imports it: package
// gogen copies all that follows the imports, and so it keeps to old Go and to names that begin with weftFuzz.
package harness

import (
	"fmt"
	"math"
	"math/rand"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"
)

// A weftFuzz compares a generated function with the plain one, on arguments made up from their types.
type weftFuzz struct {
	name             string
	plain, generated interface{}

	inexact     bool // it is fast, or calls functions such as math.Exp
	multiplies  bool // it multiplies floats, and Go may fuse that with an addition where weft does not
	converts    bool // it turns floats into integers or bits, which Go leaves open for NaN and out of range
	independent bool // its indexes must not repeat

	room int // if not 0, some inputs give some of their slices this many more elements
}

// weftFuzzAdjust may hold, by the name of a kernel, a function that takes made-up arguments and
// returns ones that suit the kernel. A test file of your own can add to it in an init function.
var weftFuzzAdjust = map[string]interface{}{}

const (
	weftFuzzSizes = 80
	weftFuzzSeeds = 2 * weftFuzzSizes
)

func (k weftFuzz) run(f *testing.F) {
	k.inexact = k.inexact || k.multiplies && weftFuzzMulAdd(1+0x1p-30, 1-0x1p-30, -1) != 0
	var completed, endless, failed bool
	for seed := int64(0); seed < weftFuzzSeeds; seed++ {
		f.Add(seed, uint8(seed%weftFuzzSizes), []byte(nil))
	}
	// A kernel that always panics is probably reaching far into a slice.
	for _, k.room = range []int{0, 1 << 12, 1 << 16, 1 << 20} {
		if completed, endless = k.completes(); completed || endless {
			break
		}
	}
	if !completed && !endless {
		f.Fatalf("every made-up input makes the plain function panic, so nothing else could be compared; in an init function "+
			"of your tests, set weftFuzzAdjust[%q] to a function that takes the arguments and returns ones that suit it", k.name)
	}
	f.Fuzz(func(t *testing.T, seed int64, size uint8, data []byte) {
		if endless || failed {
			t.Skip("an earlier input failed or did not finish")
		}
		want := k.call(k.plain, seed, size, data)
		if endless = want == nil; endless {
			t.Skip("the plain function does not finish on this input")
		}
		if k.compare(want, k.call(k.plain, seed, size, data)) != "" {
			t.Skip("the plain function does not repeat its own answer")
		}
		if diff := k.compare(want, k.call(k.generated, seed, size, data)); diff != "" {
			failed = strings.Contains(t.Name(), "seed#") // the fuzzer must be able to repeat its own finds
			t.Errorf("with size %d: %s", size%weftFuzzSizes, diff)
		}
	})
	if endless && !f.Failed() {
		f.Skip("the plain function did not finish on one input, so the later ones were not tried")
	}
}

// completes reports whether the plain function returns from one of the first inputs that is long
// enough for a vector, or else hangs on one.
func (k weftFuzz) completes() (completed, endless bool) {
	for seed := int64(0); seed < weftFuzzSeeds; seed++ {
		if size := uint8(seed % weftFuzzSizes); size >= 16 {
			if out := k.call(k.plain, seed, size, nil); out == nil || out.panicked == "" {
				return out != nil, out == nil
			}
		}
	}
	return false, false
}

//go:noinline
func weftFuzzMulAdd(x, y, z float64) float64 { return x*y + z }

// A weftFuzzOutcome is what a call left behind.
type weftFuzzOutcome struct {
	args, results []reflect.Value
	panicked      string
}

// call returns nil if the function takes too long.
func (k weftFuzz) call(function interface{}, seed int64, size uint8, data []byte) *weftFuzzOutcome {
	fn, out := reflect.ValueOf(function), new(weftFuzzOutcome)
	in := &weftFuzzInput{Rand: rand.New(rand.NewSource(seed)), kernel: k, size: int(size) % weftFuzzSizes, data: data}
	in.wild, in.uneven = in.Intn(2) == 0, in.Intn(2) == 0
	in.roomy = k.room > 0 && in.Intn(2+k.room>>15) == 0
	for i := 0; i < fn.Type().NumIn(); i++ {
		out.args = append(out.args, reflect.New(fn.Type().In(i)).Elem())
		in.fill(out.args[i], 0, false)
	}
	if adjust := weftFuzzAdjust[k.name]; adjust != nil {
		out.args = weftFuzzCall(reflect.ValueOf(adjust), out.args)
	}
	done := make(chan bool, 1)
	go func() {
		defer func() { done <- true }() // a package may have a close of its own
		defer func() {
			cause := recover()
			if err, ok := cause.(runtime.Error); ok {
				out.panicked = strings.SplitN(err.Error(), " [", 2)[0] // the kind, without the numbers
			} else if cause != nil {
				out.panicked = fmt.Sprintf("%T(%[1]v)", cause)
			}
		}()
		out.results = weftFuzzCall(fn, out.args)
	}()
	limit := time.NewTimer(5 * time.Second)
	defer limit.Stop()
	select {
	case <-done:
		return out
	case <-limit.C:
		return nil
	}
}

func weftFuzzCall(fn reflect.Value, args []reflect.Value) []reflect.Value {
	if fn.Type().IsVariadic() {
		return fn.CallSlice(args)
	}
	return fn.Call(args)
}

// A weftFuzzInput makes arguments. The same seed gives the same ones.
type weftFuzzInput struct {
	*rand.Rand
	kernel weftFuzz
	size   int
	data   []byte // the fuzzer's choice of the first elements
	wild   bool   // elements take any value, not only those that could be indexes
	uneven bool   // slices differ in length
	roomy  bool   // some are far longer
}

// weftFuzzDepth is how many pointers and slices deep arguments are filled and compared.
const weftFuzzDepth = 3

// length chooses how many elements of a kind a slice or string has.
func (in *weftFuzzInput) length(depth int, elem reflect.Kind) int {
	switch n := in.size; {
	case depth > 1:
		return n % 8
	case in.roomy && elem != reflect.Slice && elem != reflect.String && in.Intn(3) > 0:
		return n + in.kernel.room
	case !in.uneven || elem == reflect.Slice || elem == reflect.String || depth > 0:
		return n
	case in.kernel.independent:
		return []int{n, n + 1, 3 * n}[in.Intn(3)] // few enough for bytes to be distinct
	default:
		return []int{n, n, n + 1, 2 * n, 4*n + 8, n*n + 256}[in.Intn(6)]
	}
}

func (in *weftFuzzInput) bits(size uintptr) (x uint64) {
	if len(in.data) < int(size) {
		return []uint64{0, 1, math.MaxUint64, 1 << (8*size - 1), in.Uint64(), in.Uint64(), in.Uint64(), in.Uint64()}[in.Intn(8)]
	}
	for i, b := range in.data[:size] {
		x |= uint64(b) << (8 * i)
	}
	in.data = in.data[size:]
	return x
}

// integer keeps a wide argument that is not an element small, since it may count iterations.
func (in *weftFuzzInput) integer(size uintptr, isElement bool) uint64 {
	switch {
	case in.wild && (isElement || size <= 2):
		return in.bits(size)
	case isElement && in.size > 0:
		return uint64(in.Intn(in.size))
	}
	return uint64([]int{in.size, 1 + in.Intn(4), 1 + in.Intn(in.size+1)}[in.Intn(3)])
}

func (in *weftFuzzInput) float(size uintptr) float64 {
	switch {
	case in.kernel.inexact || in.kernel.converts:
		return 0.125 + 0.875*in.Float64()
	case !in.wild:
		return 4 * in.NormFloat64()
	case in.Intn(8) == 0:
		return math.Inf(in.Intn(2) - 1)
	case size == 4:
		return float64(math.Float32frombits(uint32(in.bits(size))))
	}
	return math.Float64frombits(in.bits(size))
}

func (in *weftFuzzInput) fill(v reflect.Value, depth int, isElement bool) {
	v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem() // which can be set even if it is unexported
	switch size, kind := v.Type().Size(), v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(in.Intn(2) == 0)
	case v.CanInt():
		v.SetInt(int64(in.integer(size, isElement)))
	case v.CanUint():
		v.SetUint(in.integer(size, isElement))
	case v.CanFloat():
		v.SetFloat(in.float(size))
	case v.CanComplex():
		v.SetComplex(complex(in.float(size/2), in.float(size/2)))
	case kind == reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			in.fill(v.Field(i), depth, isElement)
		}
	case kind == reflect.Array:
		in.fillElements(v, depth)
	case depth == weftFuzzDepth:
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		in.fill(v.Elem(), depth+1, isElement)
	case kind == reflect.Slice:
		n := in.length(depth, v.Type().Elem().Kind())
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		in.fillElements(v, depth+1)
	case kind == reflect.String:
		text := make([]byte, in.length(depth, reflect.Uint8))
		in.fillElements(reflect.ValueOf(text), depth+1)
		v.SetString(string(text))
	}
}

func (in *weftFuzzInput) fillElements(v reflect.Value, depth int) {
	for i, distinct := range in.Perm(v.Len()) {
		if elem := v.Index(i); in.kernel.independent && (elem.CanInt() || elem.CanUint()) {
			elem.Set(reflect.ValueOf(distinct).Convert(elem.Type()))
		} else {
			in.fill(elem, depth, true)
		}
	}
}

// A weftFuzzDiff counts the values that it compares, and describes the first that differs.
type weftFuzzDiff struct {
	inexact          bool
	compared, differ int
	first            string
}

// compare returns how got differs from want, or "" if it does so no more than is allowed.
func (k weftFuzz) compare(want, got *weftFuzzOutcome) string {
	switch {
	case got == nil:
		return "it does not finish"
	case got.panicked != want.panicked:
		return fmt.Sprintf("got panic %q, want %q", got.panicked, want.panicked)
	case want.panicked != "":
		return ""
	}
	d := &weftFuzzDiff{inexact: k.inexact}
	for i := range want.results {
		d.part("result %v", i+1, want.results[i], got.results[i], 0)
	}
	for i := range want.args {
		d.part("argument %v", i+1, want.args[i], got.args[i], 0)
	}
	// A last digit that differs may now and then send an iteration down another branch.
	if k.inexact && d.differ <= d.compared/100 {
		return ""
	}
	return d.first
}

func (d *weftFuzzDiff) note(same bool, want, got interface{}) {
	if d.compared++; !same {
		if d.differ++; d.first == "" {
			d.first = fmt.Sprintf(" is %v, want %v", got, want)
		}
	}
}

func (d *weftFuzzDiff) sameFloat(want, got float64, size uintptr) bool {
	tolerance := 1e-9
	if size == 4 {
		tolerance = 1e-3
	}
	return math.Float64bits(want) == math.Float64bits(got) || math.IsNaN(want) && math.IsNaN(got) ||
		d.inexact && math.Abs(want-got) <= tolerance*(1+math.Abs(want))
}

// part compares a part of a value, and names it if it holds the first difference.
func (d *weftFuzzDiff) part(format string, name interface{}, want, got reflect.Value, depth int) {
	before := d.differ
	if d.walk(want, got, depth); before == 0 && d.differ > 0 {
		d.first = fmt.Sprintf(format, name) + d.first
	}
}

func (d *weftFuzzDiff) walk(want, got reflect.Value, depth int) {
	switch size, kind := want.Type().Size(), want.Kind(); {
	case want.CanInt():
		d.note(want.Int() == got.Int() || d.inexact && uint64(want.Int()-got.Int()+1) <= 2, want, got)
	case want.CanUint():
		d.note(want.Uint() == got.Uint() || d.inexact && want.Uint()-got.Uint()+1 <= 2, want, got)
	case want.CanFloat():
		d.note(d.sameFloat(want.Float(), got.Float(), size), want, got)
	case want.CanComplex():
		w, g := want.Complex(), got.Complex()
		d.note(d.sameFloat(real(w), real(g), size/2) && d.sameFloat(imag(w), imag(g), size/2), w, g)
	case kind == reflect.Bool || kind == reflect.String:
		d.note(want.Equal(got), want, got)
	case kind == reflect.Struct:
		for i := 0; i < want.NumField(); i++ {
			d.part(".%v", want.Type().Field(i).Name, want.Field(i), got.Field(i), depth)
		}
	case depth > weftFuzzDepth:
	case kind == reflect.Array || kind == reflect.Slice:
		d.part("%v", "'s length", reflect.ValueOf(want.Len()), reflect.ValueOf(got.Len()), depth)
		if kind == reflect.Slice {
			depth++
		}
		for i := 0; i < want.Len() && i < got.Len(); i++ {
			d.part("[%v]", i, want.Index(i), got.Index(i), depth)
		}
	case kind != reflect.Pointer && kind != reflect.Interface:
	case want.IsNil() || got.IsNil() || want.Elem().Type() != got.Elem().Type():
		d.note(want.IsNil() && got.IsNil(), want, got)
	default:
		d.walk(want.Elem(), got.Elem(), depth+1)
	}
}
