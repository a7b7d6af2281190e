package similarity

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func Example() {
	query := []float32{3, 4, 0}
	for _, document := range [][]float32{{6, 8, 0}, {4, 3, 0}, {0, 0, 1}} {
		fmt.Printf("%.2f\n", Cosine(query, document))
	}
	// Output:
	// 1.00
	// 0.96
	// 0.00
}

func TestKnownValues(t *testing.T) {
	if got := Dot([]float32{1, 2, 3}, []float32{4, -5, 6}); got != 12 {
		t.Errorf("Dot = %v, want 12", got)
	}
	if got := Cosine([]float32{0, 0}, []float32{1, 2}); got != 0 {
		t.Errorf("Cosine with a zero vector = %v, want 0", got)
	}
	if got := DistanceInt8([]int8{-128, 3}, []int8{127, 7}); got != 255*255+4*4 {
		t.Errorf("DistanceInt8 = %v, want %v", got, 255*255+4*4)
	}
}

// embedding returns a random vector and its quantised form.
func embedding(seed uint64, n int) ([]float32, []int8) {
	r := rand.New(rand.NewPCG(seed, uint64(n)))
	v, q := make([]float32, n), make([]int8, n)
	for i := range v {
		v[i] = 2*r.Float32() - 1
		q[i] = int8(v[i] * 127)
	}
	return v, q
}

func TestAgainstPlainGo(t *testing.T) {
	near := func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-4 }
	for n := range 300 {
		a, qa := embedding(1, n)
		b, qb := embedding(2, n)
		if got, want := Dot(a, b), dot(a, b); !near(got, want) {
			t.Errorf("length %d: Dot = %v, want %v", n, got, want)
		}
		if got, want := Cosine(a, b), cosine(a, b); !near(got, want) {
			t.Errorf("length %d: Cosine = %v, want %v", n, got, want)
		}
		if got, want := DistanceInt8(qa, qb), distanceInt8(qa, qb); got != want {
			t.Errorf("length %d: DistanceInt8 = %v, want %v", n, got, want)
		}
	}
}

const dimensions = 1536

var (
	query, queryInt8       = embedding(1, dimensions)
	document, documentInt8 = embedding(2, dimensions)
)

func BenchmarkDot(b *testing.B) {
	for b.Loop() {
		Dot(query, document)
	}
}

func BenchmarkCosine(b *testing.B) {
	for b.Loop() {
		Cosine(query, document)
	}
}

func BenchmarkDistanceInt8(b *testing.B) {
	for b.Loop() {
		DistanceInt8(queryInt8, documentInt8)
	}
}
