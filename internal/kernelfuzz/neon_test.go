package kernelfuzz

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/weftsimd/weft/internal/qemu"
)

var neonKernels = flag.Int("neon", 20, "how many kernels to run on NEON")

func TestNEON(t *testing.T) {
	qemu.Need(t)
	weft := filepath.Join(t.TempDir(), "weft.exe")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", weft, "github.com/weftsimd/weft/cmd/weft")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building weft: %v\n%s", err, out)
	}
	report, err := Run(t.Context(), Config{Weft: []string{weft}, Target: "neon", NEON: true, Seed: *seed, Kernels: *neonKernels,
		Shrink: 1, Patience: 2 * time.Minute})
	for _, f := range report.Failures {
		t.Error(f)
	}
	if err != nil {
		t.Error(err)
	}
	t.Logf("%d of %d kernels agree", report.Agreed, *neonKernels)
}
