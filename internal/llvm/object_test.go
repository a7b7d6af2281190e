package llvm_test

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/llvm/llvmtest"
)

func TestObjectsThatAreNotSelfContainedAreRefused(t *testing.T) {
	tools := llvmtest.Need(t)
	for _, c := range []struct{ module, want string }{
		{"declare void @puts()\ndefine void @f() { call void @puts()\n ret void }", "the code needs puts"},
		{"@n = internal global i64 0\ndefine void @f() { store volatile i64 1, ptr @n\n ret void }", "not constant"},
		{"define void @g() { ret void }", "f or the size of its stack is missing"},
	} {
		if _, err := tools.CompileModule(t.Context(), c.module, "f"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestLoopsDoNotBecomeLibraryCalls(t *testing.T) {
	f := vectorise(`func clear(to ptr, from ptr) {
		for.brief L i = 0, 4096 () {
			store to[i*1], i8(0)
			continue L()
		}
		buf = local 4096
		for.brief M j = 0, 4096 () {
			x = load i8 from[j*1]
			store buf[j*1], x
			continue M()
		}
		k = load i64 from[0]
		y = load i8 buf[k*1]
		store to[0], y
		return
	}`)
	for _, goarch := range []string{"amd64", "arm64"} {
		if _, err := llvmtest.Need(t).Compile(t.Context(), goarch, f); err != nil {
			t.Error(err)
		}
	}
}

// The tests that run code, built for arm64. The emulator starts this machine's own LLVM for them.
func TestOnArm64(t *testing.T) {
	llvmtest.Need(t)
	if runtime.GOARCH == "arm64" || testing.Short() {
		t.Skip("it is for other machines, and long")
	}
	t.Parallel()
	qemu, err := exec.LookPath("qemu-aarch64")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	cmd := exec.Command("go", "test", "-exec", qemu, "-v", "-run", "Survive|Cancelled|Frame|Edges|Bits")
	cmd.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "--- SKIP") {
		t.Errorf("%v\n%s", err, out)
	}
}
