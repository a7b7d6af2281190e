package irfuzz

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/filetest"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	programs  = flag.Uint64("programs", 400, "how many programs to run")
	announce  = flag.Bool("announce", false, "run one program at a time, and print its seed first")
)

var tiers backend.List

func init() { flag.Var(&tiers, "targets", "the tiers to compile for; all by default") }

func TestPrograms(t *testing.T) { checkPrograms(t, Generate) }

func TestSpellings(t *testing.T) { checkPrograms(t, GenerateSpelling) }

func checkPrograms(t *testing.T, generate func(seed uint64) *Program) {
	defer debug.SetGCPercent(debug.SetGCPercent(2000)) // the heap is tiny, and nearly all garbage
	var (
		taken   atomic.Uint64
		mutex   sync.Mutex
		seeds   = map[string][]uint64{} // by the kind of failure
		workers sync.WaitGroup
	)
	for worker := range runtime.GOMAXPROCS(0) {
		if worker > 0 && *announce {
			break
		}
		workers.Go(func() {
			for n := taken.Add(1); n <= *programs; n = taken.Add(1) {
				seed := *firstSeed + n - 1
				if *announce {
					fmt.Fprintln(os.Stderr, "seed", seed)
				}
				if kind := Kind(generate(seed).Check(tiers...)); kind != "" {
					mutex.Lock()
					seeds[kind] = append(seeds[kind], seed)
					mutex.Unlock()
				}
			}
		})
	}
	workers.Wait()
	for _, kind := range slices.Sorted(maps.Keys(seeds)) {
		all := slices.Sorted(slices.Values(seeds[kind]))
		summary := fmt.Sprintf("%s (%d programs; seeds %v)", kind, len(all), all[:min(len(all), 10)])
		p := generate(all[0]).Shrink(tiers...)
		t.Errorf("%s\n%v\n%v", summary, p, p.Check(tiers...))
	}
}

func parse(t *testing.T, p *Program) *ir.Func {
	t.Helper()
	f, err := ir.Parse("fuzz", p.Text)
	if err != nil {
		t.Fatalf("%v\n%s", err, p.Text)
	}
	return f
}

func TestProgramsUseEveryOpAndMostlyReturn(t *testing.T) {
	const n = 400
	seen, trapped := map[ir.Op]bool{}, 0
	for seed := range uint64(n) {
		p := Generate(seed)
		f := parse(t, p)
		for v := range f.All(f.Body...) {
			seen[f.Op(v)] = true
		}
		if out, _ := irrun.Interpret(f, p.Calls[1]); out.Trap.Code != 0 {
			trapped++
		}
	}
	for _, op := range ir.Ops() {
		onlyPassesMake := ir.MulWideU <= op && op <= ir.SignBits || op == ir.Attempt || op == ir.Require
		if !seen[op] && op > ir.Result && op != ir.Peer && !op.IsApproximate() && !onlyPassesMake {
			t.Errorf("no program has %v", op)
		}
	}
	if trapped == 0 || trapped > n/5 {
		t.Errorf("%d of %d programs trap", trapped, n)
	}
}

func TestShrinkingKeepsOnlyWhatFails(t *testing.T) {
	fails := func(p *Program) bool { return strings.Contains(p.Text, "fsqrt") }
	var p *Program
	for seed := uint64(0); p == nil || !fails(p) || strings.Count(p.Text, "\n") < 100; seed++ {
		p = Generate(seed)
	}
	if small := shrink(p, fails); !fails(small) || strings.Count(small.Text, "\n") > 30 {
		t.Errorf("shrank to\n%s", small.Text)
	}
}

func TestProgramsPrintAsFileTests(t *testing.T) {
	for seed := range uint64(10) {
		p := Generate(seed)
		if again := Generate(seed); again.String() != p.String() {
			t.Fatalf("seed %d gives two programs", seed)
		}
		tests, err := filetest.Parse("printed", p.String())
		if err == nil && p.Check() == nil {
			err = tests[0].Check()
		}
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}
