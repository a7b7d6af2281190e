package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/spmd"
)

func suiteDir(t *testing.T) string {
	dir, err := filepath.Abs("../../conform")
	if err == nil {
		_, err = os.Stat(dir)
	}
	if err != nil {
		t.Skipf("the suite is a module of its own, which only a checkout has: %v", err)
	}
	return dir
}

func TestSuite(t *testing.T) {
	if runtime.GOOS != "linux" || backend.Host() == nil {
		t.Skip("the suite needs Linux, and a CPU that weft has code for")
	}
	if testing.Short() {
		t.Skip("the suite takes half a minute")
	}
	run, weft := filepath.Join(suiteDir(t), "run"), filepath.Join(t.TempDir(), "weft")
	commands := [][]string{
		{"go", "build", "-buildvcs=false", "-o", weft, "github.com/weftsimd/weft/cmd/weft"},
		{"sh", run, "-weft", weft},
	}
	if backend.AVX512.Runs() {
		commands = append(commands, []string{"env", "GODEBUG=cpu.avx512f=off", "sh", run, "-weft", weft})
	}
	for _, command := range commands {
		if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", command, err, out)
		}
	}
}

// colliding lists the kernels whose stores may hit one element from several iterations in ways that
// no instruction orders. Only they may do any part of their work one lane at a time.
var colliding = []string{
	"Histogram", "HistogramSlice", "HistogramLocal", "WeightedHistogram", "FloatHistogram", "Runs", "Planes", "Escapes",
	"WrappedFields",
}

// The suite cannot tell vector code from scalar, so this looks at what the compiler made.
func TestMainLoopsAreVectorCode(t *testing.T) {
	pkgs, err := gofront.Load(suiteDir(t), "./suite/...")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range pkgs {
		if filepath.Base(filepath.Dir(p.Dir)) == "refuse" {
			continue
		}
		for _, k := range p.Kernels {
			t.Run(k.Name, func(t *testing.T) {
				for _, u := range k.Units {
					for _, tier := range backend.Tiers {
						checkVectorCode(t, u.Func, tier, slices.Contains(colliding, k.Name))
					}
				}
			})
		}
	}
}

func checkVectorCode(t *testing.T, f *ir.Func, tier *backend.Tier, mayCollide bool) {
	fixedTrips := slices.ContainsFunc(slices.Collect(f.All(f.Body...)), func(v ir.Value) bool {
		return f.At(v).Flags&ir.InLanes != 0 && f.IsConst(f.Args(v)[1])
	})
	var reports []spmd.Report
	f, err := compile.Lower(f, compile.Options{Target: tier.Target, Report: func(r spmd.Report) { reports = append(reports, r) }})
	if err != nil || len(reports) == 0 {
		t.Fatalf("%s: %d loops in lanes, error %v", tier.Name, len(reports), err)
	}
	for _, r := range reports {
		if r.Lanes < 4 {
			t.Errorf("%s: %v has %d lanes: %v", tier.Name, r.Pos, r.Lanes, r.Stuck)
		}
		if !mayCollide && slices.ContainsFunc(r.Accesses, func(a spmd.AccessReport) bool { return a.Kind == spmd.LaneByLane }) {
			t.Errorf("%s: %v goes lane by lane", tier.Name, r.Pos)
		}
	}
	if !mayCollide && !repeatsVectorCode(f, fixedTrips) {
		t.Errorf("%s: no loop of the legal IR works on vectors", tier.Name)
	}
}

// repeatsVectorCode reports whether vectors are used in a loop. A loop with a fixed trip count may
// have become straight code, so then anywhere will do.
func repeatsVectorCode(f *ir.Func, fixedTrips bool) bool {
	parents := f.Parents()
	for v := range f.All(f.Body...) {
		if !slices.ContainsFunc(f.Types(f.Args(v)), ir.Type.IsVector) {
			continue
		}
		for ; v != ir.None && f.Op(v) != ir.Loop; v = parents[v] {
		}
		if v != ir.None || fixedTrips {
			return true
		}
	}
	return false
}
