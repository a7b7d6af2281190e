package column

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func Example() {
	price := []float32{4.5, 12, 7.25, 3, 9.99}
	stock := []int32{10, 4, 0, 2, 1}

	rows := make([]int32, len(price))
	n := SelectRows(rows, price, stock, 10)
	fmt.Println(rows[:n])
	// Output: [0 3 4]
}

func TestKnownValues(t *testing.T) {
	rows := []int32{-1, -1, -1}
	n := SelectRows(rows, []float32{float32(math.NaN()), 5, 4}, []int32{1, 1, 1}, 5)
	if want := []int32{2, -1, -1}; n != 1 || !slices.Equal(rows, want) {
		t.Errorf("SelectRows = %d and wrote %v, want 1 and %v", n, rows, want)
	}
	sum, count := SumWhere([]int32{2e9, 5, 2e9, -1}, []uint8{1, 2, 1, 1}, 1)
	if sum != 4e9-1 || count != 3 {
		t.Errorf("SumWhere = %d, %d, want 3999999999, 3", sum, count)
	}
}

type table struct {
	price        []float32
	stock, cents []int32
	region       []uint8
}

func randomTable(rows int) (t table) {
	r := rand.New(rand.NewPCG(1, uint64(rows)))
	for range rows {
		t.price = append(t.price, 100*r.Float32())
		t.stock = append(t.stock, r.Int32N(10))
		t.cents = append(t.cents, r.Int32()-1e9)
		t.region = append(t.region, uint8(r.IntN(4)))
	}
	return t
}

func TestAgainstPlainGo(t *testing.T) {
	for n := range 300 {
		tab := randomTable(n)
		got, want := make([]int32, n), make([]int32, n)
		gotN, wantN := SelectRows(got, tab.price, tab.stock, 50), selectRows(want, tab.price, tab.stock, 50)
		if gotN != wantN || !slices.Equal(got, want) {
			t.Errorf("SelectRows = %d and wrote %v, want %d and %v", gotN, got, wantN, want)
		}
		gotSum, gotN := SumWhere(tab.cents, tab.region, 2)
		wantSum, wantN := sumWhere(tab.cents, tab.region, 2)
		if gotSum != wantSum || gotN != wantN {
			t.Errorf("%d rows: SumWhere = %d, %d, want %d, %d", n, gotSum, gotN, wantSum, wantN)
		}
	}
}

const batch = 16384

func BenchmarkSelectRows(b *testing.B) {
	tab, rows := randomTable(batch), make([]int32, batch)
	for b.Loop() {
		SelectRows(rows, tab.price, tab.stock, 25)
	}
}

func BenchmarkSumWhere(b *testing.B) {
	tab := randomTable(batch)
	for b.Loop() {
		SumWhere(tab.cents, tab.region, 2)
	}
}
