package reuse

import (
	"slices"
	"testing"
)

func TestArenaKeepsWhatItHandedOut(t *testing.T) {
	var a Arena[int]
	fill := func() {
		a.Reset(0)
		var lists [20][]int
		for n := range lists {
			lists[n] = a.Take(n)
			for i := range n {
				lists[n][i] = 100*n + i
			}
			a.Keep(lists[n/2])
		}
		for n, list := range lists {
			for i := range n {
				if list[i] != 100*n+i {
					t.Fatalf("list %d is %v", n, list)
				}
			}
		}
	}
	fill()
	if allocs := testing.AllocsPerRun(3, fill); allocs != 0 {
		t.Errorf("the same work again allocates %v times", allocs)
	}
}

func TestZeroed(t *testing.T) {
	old := []int{1, 2, 3}
	if got := Zeroed(old[:1], 2); !slices.Equal(got, []int{0, 0}) || &got[0] != &old[0] {
		t.Errorf("got %v, want two zeros in the same memory", got)
	}
	if got := Zeroed(old, 4); !slices.Equal(got, []int{0, 0, 0, 0}) {
		t.Errorf("got %v", got)
	}
}
