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
	host := backend.Host()
	if host == nil {
		t.Skip("weft has no code for this CPU")
	}
	report, err := Run(t.Context(), Config{
		Weft: []string{weft}, Target: host.Name, Seed: *seed, Kernels: *kernels, Shrink: *shrinks, Patience: 15 * time.Second,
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
