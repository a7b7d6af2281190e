package amd64

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/trace"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/regalloc"
)

var buildModes = flag.Bool("buildmodes", false, "also run assembly as a PIE and as a plugin, which rebuilds the runtime")

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

//go:noinline
func growStack(depth int) byte {
	var room [1024]byte
	if depth > 0 {
		room[depth] = growStack(depth - 1)
	}
	return room[depth/2]
}

// spinArgs is the argument block of testdata/spin.ir.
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
	needJIT(t)
	if trace.Start(io.Discard) == nil { // the tracer follows BP at each yield
		defer trace.Stop()
	}
	var stop atomic.Bool
	defer stop.Store(true)
	go func() {
		for !stop.Load() {
			runtime.GC()
		}
	}()
	for _, regs := range []int{0, 3} {
		l := compileAndLoad(t, parse(t, readFile(t, "testdata/spin.ir")), regs)
		if size := l.p.Layout().Size; size != int(unsafe.Sizeof(spinArgs{})) {
			t.Fatalf("the layout has %d bytes: %s", size, l.p.Layout().Signature())
		}
		if alignsFrame(l.p.f) != (regs == 3) {
			t.Errorf("with %d registers, aligning the frame is %v", regs, alignsFrame(l.p.f))
		}
		for moves, tries := 0, 0; moves < 5; tries++ {
			if tries == 1000 {
				t.Fatal("the stack never moved")
			}
			// The collector shrinks a stack that is much too large.
			growStack(200)
			const n = 1 << 20
			var a, b [2]int64
			table := [1]*[2]int64{&b}
			before := uintptr(unsafe.Pointer(&a))
			args := spinArgs{g: unsafe.Pointer(&a), table: unsafe.Pointer(&table), off: 8, first: true, n: n, x: 0.5, small: -7}
			l.code.Call(unsafe.Pointer(&args))
			want := [2]int64{n / 2, n}
			if a != want || b != want || args.count != n || args.last != 1000 || args.same != -7 || args.trap[0] != 0 {
				t.Fatalf("with %d registers: got %v, %v, %d, %v, %d, trap %d", regs, a, b, args.count, args.last, args.same, args.trap[0])
			}
			if before != uintptr(unsafe.Pointer(&a)) {
				moves++
			}
		}
	}
}

// hostile is source text that must stay a comment.
var hostile = []string{
	"x := 1\nRET", "+build ignore", "//go:build ignore", `a \`, "/* \"", "\x00\xff\ufeff\r#include <x>", "MOVQ n+1(FP), AX",
}

// writeModule writes testdata/spin.go with its kernel, among other functions that
// are only there to be vetted and assembled.
func writeModule(t *testing.T, evex bool, regs int, others []*ir.Func) (dir string) {
	var file File
	decls := "package main\n\nimport \"unsafe\"\n"
	for i, f := range append(others, parse(t, readFile(t, "testdata/spin.ir"))) {
		p, err := compile(f, evex, regalloc.Options{Regs: regs})
		if err != nil {
			t.Fatal(err)
		}
		name := f.Name
		if i < len(others) {
			name += fmt.Sprint(i)
		}
		file.Add(name, p, func(pos int32) string { return hostile[int(pos)%len(hostile)] })
		decls += "\n//go:noescape\nfunc " + name + p.Layout().Signature() + "\n"
	}
	dir = t.TempDir()
	writeFile(t, dir, "go.mod", "module spin\n\ngo 1.26\n")
	writeFile(t, dir, "main.go", readFile(t, "testdata/spin.go"))
	writeFile(t, dir, "decls.go", decls)
	writeFile(t, dir, "spin_amd64.s", string(file.Bytes()))
	return dir
}

func TestAssemblyIsCleanUnderVet(t *testing.T) {
	for _, on := range []tier{tierAVX2, tierAVX512} {
		t.Run(on.Name, func(t *testing.T) { testAssemblyIsCleanUnderVet(t, on) })
	}
}

func testAssemblyIsCleanUnderVet(t *testing.T, on tier) {
	r := rand.New(rand.NewPCG(15, 16))
	var funcs []*ir.Func
	for _, c := range on.legalCases() {
		m := on.newMaker(r)
		// Vectors come from memory, since Go has no type for them.
		in := ir.Instr{Op: c.op, Type: c.result}
		for i, typ := range c.args {
			if in.Args[i] = m.Load(typ, ir.Address{Buffer: m.memory, Offset: int64(i)}, ir.None); !typ.IsVector() {
				in.Args[i] = m.Param([]string{"AX", "x.y", "func", "é", "trap"}[r.IntN(5)], typ, 0)
			}
		}
		if c.op >= ir.Shl && c.op <= ir.ShrU && c.args[0].Elem == ir.I16 {
			in.Args[1] = m.Const(c.args[0], 3)
		}
		if v := m.Emit(in); m.Type(v).IsVector() {
			m.Store(ir.Address{Buffer: m.memory}, v, ir.None)
		} else {
			m.Return(v)
		}
		funcs = append(funcs, ir.Clean(m.Finish()))
	}
	dir := writeModule(t, on.hasMasks(), 3, funcs)
	if out := goTool(t, dir, false, "vet", "."); out != "" {
		t.Error(out)
	}
	// Dynamic linking, as in a plugin, takes R15 away.
	include := filepath.Join(strings.TrimSpace(goTool(t, dir, false, "env", "GOROOT")), "pkg", "include")
	goTool(t, dir, false, "tool", "asm", "-p", "main", "-dynlink", "-shared", "-I", include, "spin_amd64.s")
}

const pluginHost = `package main

import "plugin"

func main() {
	p, err := plugin.Open("spin.so")
	if err != nil {
		panic(err)
	}
	run, _ := p.Lookup("Run")
	run.(func())()
}
`

func TestAssemblySurvivesAMovingStack(t *testing.T) {
	needJIT(t)
	for _, regs := range []int{0, 3} {
		dir := writeModule(t, false, regs, nil)
		runs := [][]string{{"run", "."}}
		if *buildModes {
			goTool(t, dir, true, "build", "-buildmode=plugin", "-o", "spin.so", ".")
			host := t.TempDir()
			writeFile(t, host, "host.go", pluginHost)
			runs = append(runs, []string{"run", "-buildmode=pie", "."}, []string{"run", filepath.Join(host, "host.go")})
		}
		for _, args := range runs {
			if out := goTool(t, dir, true, args...); out != "ok\n" {
				t.Errorf("go %v with %d registers: %s", args, regs, out)
			}
		}
	}
}
