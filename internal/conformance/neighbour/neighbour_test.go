package neighbour

import (
	"bytes"
	"compress/gzip"
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var kernels = []struct {
	name string
	run  func([]uint32, int)
}{{"Stir", Stir}, {"Churn", Churn}}

// stirred returns what rounds of v*5+1 make of v, by doubling, so that long runs are cheap to check.
func stirred(v uint32, rounds int) uint32 {
	for mul, add := uint32(5), uint32(1); rounds > 0; rounds /= 2 {
		if rounds%2 == 1 {
			v = v*mul + add
		}
		mul, add = mul*mul, add*mul+add
	}
	return v
}

// growStack leaves a stack far too big, so that each collection moves it to a smaller one.
//
//go:noinline
func growStack(kib int) byte {
	var frame [1024]byte
	if kib > 0 {
		frame[kib%len(frame)] = growStack(kib - 1)
	}
	return frame[kib/2%len(frame)]
}

func TestYieldsUnderProfilerTracerAndMovingStack(t *testing.T) {
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		t.Skip(err)
	}
	defer pprof.StopCPUProfile()
	if err := trace.Start(io.Discard); err != nil {
		t.Skip(err)
	}
	defer trace.Stop()

	var running sync.WaitGroup
	var collections atomic.Int64
	done := make(chan struct{})
	running.Go(func() {
		defer close(done)
		// It goes on until the runtime has had plenty of chances to interrupt it.
		for calls := 0; calls < 4 || collections.Load() < 20; calls++ {
			const rounds = 1 << 21
			var a, b [67]uint32
			for i := range a {
				a[i], b[i] = uint32(i), uint32(i)
			}
			growStack(512)
			Stir(a[:], rounds)
			growStack(512)
			Churn(b[:], rounds)
			for i := range a {
				if want := stirred(uint32(i), rounds); a[i] != want || b[i] != want {
					t.Errorf("element %d: Stir gives %d and Churn %d, want %d", i, a[i], b[i], want)
					return
				}
			}
		}
	})
	for waiting := true; waiting; collections.Add(1) {
		select {
		case <-done:
			waiting = false
		case <-time.After(time.Millisecond):
			runtime.GC()
		}
	}
	running.Wait()
	pprof.StopCPUProfile()

	unzipped, err := gzip.NewReader(&profile)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(unzipped)
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range kernels {
		if !bytes.Contains(text, []byte("neighbour."+k.name)) {
			t.Errorf("the profile does not name %s", k.name)
		}
	}
}

// BenchmarkStopTheWorld times a call that has to stop every goroutine while another is in a long kernel.
func BenchmarkStopTheWorld(b *testing.B) {
	for _, k := range kernels {
		b.Run(k.name, func(b *testing.B) {
			var stop atomic.Bool
			var running sync.WaitGroup
			running.Go(func() {
				for x := make([]uint32, 1024); !stop.Load(); {
					k.run(x, 1<<22)
				}
			})
			var waits []time.Duration
			var stats runtime.MemStats
			for b.Loop() {
				time.Sleep(time.Millisecond) // for the kernel to get going again
				start := time.Now()
				runtime.ReadMemStats(&stats)
				waits = append(waits, time.Since(start))
			}
			stop.Store(true)
			running.Wait()
			slices.Sort(waits)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(waits[len(waits)/2].Microseconds()), "µs-median")
			b.ReportMetric(float64(waits[len(waits)*99/100].Microseconds()), "µs-p99")
		})
	}
}
