package llvmtest

import (
	"testing"
	"time"
)

// A Side is one way to get a program running.
type Side struct {
	Name    string
	Compile func() (run func())
}

// minSample is how long a run is repeated for, to make one sample.
const minSample = 2 * time.Millisecond

// samples is how many a side takes in each round, if its runs are that short.
const samples = 10

// Race reports the compile time and the run time of each side, next to each other. The sides take
// turns and the best time counts, so that a busy machine harms them alike, and little.
func Race(b *testing.B, sides ...Side) {
	best := map[string]float64{}
	record := func(unit string, x float64) {
		if old, ok := best[unit]; !ok || x < old {
			best[unit] = x
			b.ReportMetric(x, unit)
		}
	}
	for b.Loop() {
		for _, side := range sides {
			start := time.Now()
			run := side.Compile()
			record("compile-ms/"+side.Name, time.Since(start).Seconds()*1e3)
			for first := time.Now(); time.Since(first) < samples*minSample; {
				runs := 0.0
				for start = time.Now(); time.Since(start) < minSample; runs++ {
					run()
				}
				record("run-µs/"+side.Name, time.Since(start).Seconds()*1e6/runs)
			}
		}
	}
	b.ReportMetric(0, "ns/op") // a round's time means nothing
}
