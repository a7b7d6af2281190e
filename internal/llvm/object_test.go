package llvm_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
	"github.com/weftsimd/weft/internal/qemu"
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

func TestASwitchFindsItsJumpTable(t *testing.T) {
	text := "func choose(out ptr, k i64) {\n"
	var calls []irrun.Call
	for k := range 24 {
		// Each case stores another width to another place, so no table of values can replace the jumps.
		text += fmt.Sprintf("is%[1]d = eq k, %[1]d\nif C%[1]d is%[1]d {\nstore out[%[1]d], i%d(%d)\nstore out[%d], i8(1)\nreturn\n}\n",
			k, 8<<(k%4), k+2, 40+k*k%23)
		calls = append(calls, irrun.Call{
			Args:    [][]ir.Bits{{irrun.Pointer(0, 0)}, {ir.Bits(k + 1)}},
			Buffers: []irrun.Buffer{{Elem: ir.I64, Lanes: make([]ir.Bits, 8)}},
		})
	}
	f := must(ir.Parse("test", text+"return\n}"))
	if listing := must(llvmtest.Need(t).Assembly(t.Context(), runtime.GOARCH, f)); !strings.Contains(listing, ".LJTI") {
		t.Errorf("there is no jump table in\n%s", listing)
	}
	check(t, []*ir.Func{f}, func(*ir.Func) []irrun.Call { return calls })
}

// The tests that run code, built for arm64. The emulator starts this machine's own LLVM for them.
func TestOnArm64(t *testing.T) {
	llvmtest.Need(t)
	if runtime.GOARCH == "arm64" || testing.Short() {
		t.Skip("it is for other machines, and long")
	}
	t.Parallel()
	qemu.Need(t)
	cmd := qemu.Go("test", "-v", "-run", "Survive|Cancelled|Frame|Edges|Bits|Switch")
	if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "--- SKIP") {
		t.Errorf("%v\n%s", err, out)
	}
}
