package driver

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

func double(dst, src []float32) int {
	for i, v := range src {
		dst[i] = v + v
	}
	return len(src)
}

// then returns double, followed by a mistake.
func then(mistake func(dst []float32)) func(dst, src []float32) int {
	return func(dst, src []float32) int {
		n := double(dst, src)
		mistake(dst[:n])
		return n
	}
}

func pastEnd(s []float32) *float32 {
	return (*float32)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), 4*len(s)))
}

var sink float32

func TestCompare(t *testing.T) {
	for _, test := range []struct {
		name      string
		generated func(dst, src []float32) int
		want      string
		guarded   bool
	}{
		{name: "the same", generated: double},
		{name: "another NaN", generated: then(func(dst []float32) {
			for i, v := range dst {
				if v != v {
					dst[i] = math.Float32frombits(0xFFC12345)
				}
			}
		})},
		{name: "another zero", want: "is 0, but Go leaves -0", generated: then(func(dst []float32) {
			for i, v := range dst {
				if v == 0 {
					dst[i] = 0
				}
			}
		})},
		{name: "another result", want: "result 1 is 256, but Go gives 257",
			generated: func(dst, src []float32) int { return double(dst, src) - len(src)/257 }},
		{name: "overlap ignored", want: "src starts at dst[",
			generated: func(dst, src []float32) int { return double(dst, slices.Clone(src)) }},
		{name: "no panic", want: "the kernel returns, but Go panics with index out of range",
			generated: func(dst, src []float32) int { return double(dst, src[:min(len(dst), len(src))]) }},
		{name: "another panic", want: "panics with slice bounds out of range, but Go panics with index",
			generated: func(dst, src []float32) int { return double(dst[:len(src):len(dst)], src) }},
		{name: "read past the end", want: "a fault outside its arguments", guarded: true, generated: then(func(dst []float32) {
			if len(dst) > 0 {
				sink = *pastEnd(dst)
			}
		})},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.guarded && (runtime.GOOS == "windows" || runtime.GOOS == "plan9" || runtime.GOARCH == "wasm") {
				t.Skip("there are guard pages only on Unix")
			}
			n := Linear{Mul: 1}
			var v Verdict
			for seed := uint64(0); seed < 10 && v.Difference == ""; seed++ {
				v = Compare(Case{Seed: seed, Params: []Param{{Name: "dst", Len: n}, {Name: "src", Len: n}}}, Pair{test.generated, double})
			}
			if (v.Difference == "") != (test.want == "") || !strings.Contains(v.Difference, test.want) {
				t.Errorf("the difference is %q, want %q", v.Difference, test.want)
			}
		})
	}
}
