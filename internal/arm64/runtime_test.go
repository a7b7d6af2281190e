package arm64

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/qemu"
	"github.com/weftsimd/weft/internal/regalloc"
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func output(t *testing.T, dir string, cmd *exec.Cmd) string {
	t.Helper()
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// spin compiles the amd64 back end's test of polls. If far, its frame is out of the reach of any
// offset, and its loop out of that of a conditional branch.
func spin(t *testing.T, regs int, far bool) *Program {
	text := strings.NewReplacer("f32x8", "f32x4", "sums, 7", "sums, 3", "ok = ne small", "wide = sext i32 small\nok = ne wide").
		Replace(readFile(t, "../amd64/testdata/spin.ir"))
	if far {
		text = strings.Replace(text, "\tbuf = local", "\tbefore = local 100003\n\tstore before[99999], small\n\tbuf = local", 1)
	}
	f, err := ir.Parse("spin.ir", text)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Compile(f, regalloc.Options{Regs: regs, Check: true})
	if err != nil {
		t.Fatal(err)
	}
	if far {
		// Nothing runs the instructions after a return.
		end := 1 + slices.IndexFunc(p.insts, func(in mach.Inst) bool { return in.Op == mach.Return })
		p.insts = slices.Insert(p.insts, end, slices.Repeat([]mach.Inst{p.f.NewInst(VMVN, 1, mach.P(32), mach.P(32))}, branchReach)...)
	}
	return p
}

//go:noinline
func growStack(depth int) byte {
	var room [1024]byte
	if depth > 0 {
		room[depth%len(room)] = growStack(depth - 1)
	}
	return room[depth/2%len(room)]
}

// spinArgs is the argument block of spin.
type spinArgs struct {
	g, table unsafe.Pointer
	off      int64
	first    bool
	n        int64
	x        float32
	small    int8
	_        [4]unsafe.Pointer
	count    int64
	last     float32
	same     int8
	trap     [3]int64
}

func TestMachineCodeSurvivesAMovingStack(t *testing.T) {
	if runtime.GOARCH != "arm64" {
		qemu.Need(t)
		output(t, ".", qemu.Go("test", "-vet=off", "-run", t.Name()+"|Trampoline", ".", "../jit"))
		return
	}
	go func() {
		for t.Context().Err() == nil {
			runtime.GC()
		}
	}()
	for _, p := range []*Program{spin(t, 0, false), spin(t, regalloc.MinRegs, true)} {
		code, err := jit.Load(p.Code(), p.Frame())
		if err != nil {
			t.Fatal(err)
		}
		for moves, tries := 0, 0; moves < 3; tries++ {
			if tries == 1000 {
				t.Fatal("the stack never moved")
			}
			growStack(4000) // the collector shrinks a stack that is much too large
			const n = 1 << 19
			var a, b [2]int64
			table := [1]*[2]int64{&b}
			before := uintptr(unsafe.Pointer(&a))
			args := spinArgs{g: unsafe.Pointer(&a), table: unsafe.Pointer(&table), off: 8, first: true, n: n, x: 0.5, small: -7}
			code.Call(unsafe.Pointer(&args))
			if want := [2]int64{n / 2, n}; a != want || b != want || args.count != n ||
				args.last != 1000 || args.same != -7 || args.trap[0] != 0 {
				t.Fatalf("with a frame of %d: got %v, %v, %d, %v, %d, trap %d",
					p.Frame(), a, b, args.count, args.last, args.same, args.trap[0])
			}
			if before != uintptr(unsafe.Pointer(&a)) {
				moves++
			}
		}
	}
}

func TestAssemblySurvivesAMovingStack(t *testing.T) {
	qemu.Need(t)
	for _, far := range []bool{false, true} {
		p, dir := spin(t, 0, far), t.TempDir()
		var file File
		file.Add("spin", p, func(pos int32) string { return fmt.Sprint("line ", pos) })
		writeFile(t, dir, "go.mod", "module spin\n\ngo 1.26\n")
		writeFile(t, dir, "main.go", strings.Replace(readFile(t, "../amd64/testdata/spin.go"), "grow(200)", "grow(2000)", 1))
		writeFile(t, dir, "decls.go", "package main\n\nimport \"unsafe\"\n\n//go:noescape\nfunc spin"+p.Layout().Signature()+"\n")
		writeFile(t, dir, "spin_arm64.s", string(file.Bytes()))
		if out := output(t, dir, qemu.Go("run", ".")); out != "ok\n" {
			t.Errorf("with a frame of %d: %s", p.Frame(), out)
		}
		if far {
			continue
		}
		output(t, dir, qemu.Go("vet", "."))
		include := filepath.Join(strings.TrimSpace(output(t, dir, exec.Command("go", "env", "GOROOT"))), "pkg", "include")
		for _, goos := range []string{"linux", "darwin", "windows"} {
			cmd := exec.Command("go", "tool", "asm", "-p", "main", "-dynlink", "-shared", "-I", include, "spin_arm64.s")
			cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH=arm64")
			output(t, dir, cmd)
		}
	}
}

// Go fuses x*y+z on arm64, and a kernel must not, in its tail either.
func TestStrictKernelsDoNotFuse(t *testing.T) {
	qemu.Need(t)
	dir := t.TempDir()
	sys := output(t, ".", exec.Command("go", "list", "-m", "-f",
		"{{.Path}} {{.Version}}\nreplace {{.Path}} => {{printf `%q` .Dir}}", "golang.org/x/sys"))
	writeFile(t, dir, "go.mod", "module strict\n\ngo 1.26.0\n\nrequire "+sys)
	writeFile(t, dir, "main.go", readFile(t, "testdata/strict.go"))
	weft := filepath.Join(t.TempDir(), "weft.exe")
	output(t, ".", exec.Command("go", "build", "-buildvcs=false", "-o", weft, "../../cmd/weft"))
	output(t, dir, exec.Command(weft, "gen", "-targets", "neon"))
	if out := output(t, dir, qemu.Go("run", ".")); out != "ok\n" {
		t.Error(out)
	}
}
