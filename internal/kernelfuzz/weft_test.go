package kernelfuzz

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/weftsimd/weft/internal/backend"
)

var shrinks = flag.Int("shrink", 1, "how many failures to shrink")

func TestWeft(t *testing.T) {
	weft := filepath.Join(t.TempDir(), "weft.exe")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", weft, "github.com/weftsimd/weft/cmd/weft")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building weft: %v\n%s", err, out)
	}
	if backend.Host() == nil {
		t.Skip("weft has no code for this CPU")
	}
	for _, tier := range backend.Tiers {
		if tier.Runs() {
			t.Run(tier.Name, func(t *testing.T) { fuzzTarget(t, weft, tier.Name) })
		}
	}
}

func fuzzTarget(t *testing.T, weft, target string) {
	report, err := Run(t.Context(), Config{
		Weft: []string{weft}, Target: target, Seed: *seed, Kernels: *kernels, Shrink: *shrinks, Patience: 15 * time.Second,
		Progress: func(r Report) { t.Logf("%d of %d kernels agree, %d fail", r.Agreed, *kernels, len(r.Failures)) },
	})
	for _, f := range report.Failures {
		t.Error(f)
	}
	if err != nil {
		t.Error(err)
	}
	if len(report.Failures) > 0 {
		t.Log("to shrink one of them: go test ./internal/kernelfuzz -run Weft -kernels 1 -seed SEED")
	}
}
