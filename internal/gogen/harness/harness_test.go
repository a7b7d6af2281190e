package harness

import (
	"math"
	"testing"
)

type point struct {
	x    float32
	tags []int8
}

func scale(by float32) func([]point, *int) float32 {
	return func(ps []point, count *int) (sum float32) {
		for i := range ps {
			ps[i].x *= by
			sum += ps[i].x + float32(len(ps[i].tags))
			*count++
		}
		return sum
	}
}

func FuzzSame(f *testing.F) { weftFuzz{plain: scale(2), generated: scale(2)}.run(f) }

func TestCompare(t *testing.T) {
	nearly := scale(math.Nextafter32(2, 3))
	panics := func(ps []point, _ *int) float32 { return ps[len(ps)].x }
	for _, c := range []struct {
		name    string
		kernel  weftFuzz
		differs bool
	}{
		{"same", weftFuzz{generated: scale(2)}, false},
		{"last digit", weftFuzz{generated: nearly, converts: true}, true},
		{"last digit of an inexact kernel", weftFuzz{generated: nearly, inexact: true}, false},
		{"wrong inexact kernel", weftFuzz{generated: scale(2.1), inexact: true}, true},
		{"panic", weftFuzz{generated: panics}, true},
	} {
		k := c.kernel
		if diff := k.compare(k.call(scale(2), 1, 9, nil), k.call(k.generated, 1, 9, nil)); (diff != "") != c.differs {
			t.Errorf("%s: got the difference %q, want one: %t", c.name, diff, c.differs)
		}
	}
}
