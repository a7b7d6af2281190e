// Package sprint times kernels on short inputs, for the program that command short builds.
package sprint

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"
)

const (
	longest   = 64
	breakEven = 16 // from this length up, weft must not be slower than Go
	allowance = 5  // below it, the nanoseconds that weft may be behind

	// sample is long beside a reading of the clock, and short enough that most escape a busy machine's noise.
	sample = 10 * time.Microsecond
)

// An Entry is one kernel.
type Entry struct {
	Name string
	// Bind returns what calls the kernel, or its Go function, on n elements.
	Bind func(n int, weft bool) func(calls int)
}

// Cut shortens the slices and strings among the pointed-to arguments. The shortest that stands for
// the input gets n elements, and the others keep their proportion to it; small ones are tables, and stay.
func Cut(n int, args ...any) {
	const table = 1024
	var inputs []reflect.Value
	unit := math.MaxInt
	for _, arg := range args {
		if v := reflect.ValueOf(arg).Elem(); (v.Kind() == reflect.Slice || v.Kind() == reflect.String) && v.Len() > table {
			inputs, unit = append(inputs, v), min(unit, v.Len())
		}
	}
	for _, v := range inputs {
		v.Set(v.Slice(0, (n*v.Len()+unit-1)/unit))
	}
}

type runner struct {
	run   func(calls int)
	calls int
	ns    float64 // per call, in the best sample
}

func (r *runner) time() {
	r.run(8) // to train the branch predictor
	start := time.Now()
	r.run(r.calls)
	r.ns = min(r.ns, max(1, float64(time.Since(start))/float64(r.calls)))
	r.calls = int(math.Ceil(float64(sample) / r.ns))
}

// A heat is one kernel at one length.
type heat struct {
	n           int
	plain, weft runner
}

func (h *heat) behind() float64 { return h.weft.ns - h.plain.ns }

func (h *heat) String() string { return fmt.Sprintf("%d\t%.1f\t%.1f", h.n, h.plain.ns, h.weft.ns) }

// Main times the entries and prints each one's worst cases.
func Main(entries ...Entry) {
	rounds, every := flag.Int("rounds", 0, ""), flag.Bool("v", false, "")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	heats := make([][]*heat, len(entries))
	for i, e := range entries {
		for n := 1; n <= longest; n++ {
			heats[i] = append(heats[i], &heat{n, runner{e.Bind(n, false), 1, math.Inf(1)}, runner{e.Bind(n, true), 1, math.Inf(1)}})
		}
	}
	runtime.GC()
	// Every round visits every heat, so that a noisy spell cannot cover all samples of one.
	for range *rounds {
		for _, h := range slices.Concat(heats...) {
			h.plain.time()
			h.weft.time()
		}
	}

	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	if *every {
		fmt.Fprint(w, "kernel\tn\tGo ns\tweft ns\t\n")
		for i, e := range entries {
			for _, h := range heats[i] {
				fmt.Fprintf(w, "%s\t%v\t\n", e.Name, h)
			}
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "kernel\tworst n < %d\tGo ns\tweft ns\tbehind\tworst n ≥ %[1]d\tGo ns\tweft ns\tweft/Go\t\n", breakEven)
	mostBehind, leastRatio := math.Inf(-1), math.Inf(1)
	for i, e := range entries {
		speed := func(h *heat) float64 { return h.plain.ns / h.weft.ns }
		short := slices.MaxFunc(heats[i][:breakEven-1], func(a, b *heat) int { return cmp.Compare(a.behind(), b.behind()) })
		long := slices.MinFunc(heats[i][breakEven-1:], func(a, b *heat) int { return cmp.Compare(speed(a), speed(b)) })
		fmt.Fprintf(w, "%s\t%v\t%.1f\t%v\t%.2f\t\n", e.Name, short, short.behind(), long, speed(long))
		mostBehind, leastRatio = max(mostBehind, short.behind()), min(leastRatio, speed(long))
	}
	w.Flush()
	fmt.Printf("most_behind_ns=%.1f least_ratio=%.2f\n", mostBehind, leastRatio)
	if mostBehind > allowance || leastRatio < 1 {
		os.Exit(1)
	}
}
