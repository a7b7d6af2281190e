package reuse

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func TestHeapTakesTheShortestPieceThatFits(t *testing.T) {
	long, short, closed := make([]uint64, 100), make([]int32, 40), false
	h := NewHeap(func() { closed = true })
	Give(h, long)
	Give(h, short)
	if got := Take[byte](h, 160); unsafe.Pointer(&got[0]) != unsafe.Pointer(&short[0]) || cap(got) != 160 {
		t.Errorf("160 bytes are not just the short piece")
	}
	if a, b := Take[uint64](h, 30), Take[uint64](h, 70); &a[0] != &long[0] || &b[0] != &long[30] {
		t.Errorf("100 words are not the long piece")
	}
	if h.Close(); !closed {
		t.Error("Close told nobody")
	}
}

func TestHeapTablesNeverOverlap(t *testing.T) {
	type odd [3]uint16
	random := rand.New(rand.NewPCG(1, 2))
	for _, h := range []*Heap{nil, NewHeap(nil)} {
		Give(h, slices.Repeat([]byte{0xff}, 5000)[1:]) // not aligned
		Give(h, slices.Repeat([]byte{0xff}, 5003))
		stock, tables := Stock[odd]{Heap: h}, make([][]odd, 50)
		for range 5000 {
			k, n := random.IntN(len(tables)), random.IntN(500)
			mark, old := odd{uint16(k), 1, 2}, tables[k]
			if slices.ContainsFunc(old, func(x odd) bool { return x != mark }) {
				t.Fatalf("table %d was overwritten", k)
			}
			switch k % 4 {
			case 0:
				tables[k] = Retake(h, old, n)
			case 1:
				tables[k] = stock.Take(n)
			case 2:
				tables[k] = Grow(h, old[:len(old)/2], n)[:len(old)/2+n]
			default:
				Give(h, old)
				if tables[k] = Zeros[odd](h, n); !slices.Equal(tables[k], make([]odd, n)) {
					t.Fatalf("Zeros gives %v", tables[k])
				}
			}
			for i := range tables[k] {
				tables[k][i] = mark
			}
		}
		h.Close()
	}
}
