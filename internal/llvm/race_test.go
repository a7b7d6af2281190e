package llvm_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft/internal/engine"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/llvm"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
)

// A value is what the race passes for an input: see testdata/capture.go.
type value struct {
	Bytes []byte
	Len   int
}

// captureInputs runs each kernel in Go, on the race's input, as far as its loop. It returns a value
// for each input of that loop, by the package's directory.
func captureInputs(b *testing.B, module string, pkgs []*gofront.Package) (inputs map[string][]value) {
	dir, overlay := b.TempDir(), map[string]string{}
	lay := func(name, text string) {
		overlay[name] = filepath.Join(dir, fmt.Sprint(len(overlay)))
		if err := os.WriteFile(overlay[name], []byte(text), 0o666); err != nil {
			b.Fatal(err)
		}
	}
	main := "package main\nimport \"race/capture\"\n"
	for _, p := range pkgs {
		k, name := p.Kernels[0], nameOf(p)
		args := []string{fmt.Sprintf("%q", name)}
		for _, in := range k.Units[0].Inputs {
			args = append(args, map[bool]string{true: "&"}[in.Part == gofront.Address]+in.Var.Name()+in.Path)
		}
		at := p.Position(k.Units[0].Loop.Pos())
		lines := strings.Split(string(must(os.ReadFile(filepath.Join(p.Dir, "kernel.go")))), "\n")
		lines[at.Line-1] = "captureValues(" + strings.Join(args, ", ") + "); " + lines[at.Line-1]
		lay(filepath.Join(p.Dir, "kernel.go"), strings.Join(lines, "\n"))
		lay(filepath.Join(p.Dir, "capture.go"), fmt.Sprintf(`package %s
			import ("race/capture"; "race/kit")
			var captureValues = capture.Values
			func init() { capture.Run(func() { %s(input(kit.Rand())) }) }`, name, k.Decl.Name.Name))
		main += fmt.Sprintf("import _ %q\n", path.Join("race/suite", name))
	}
	lay(filepath.Join(module, "capture", "capture.go"), string(must(os.ReadFile("testdata/capture.go"))))
	lay(filepath.Join(module, "capture", "main", "main.go"), main+"func main() { capture.Print() }")
	list := filepath.Join(dir, "overlay.json")
	if err := os.WriteFile(list, must(json.Marshal(map[string]map[string]string{"Replace": overlay})), 0o666); err != nil {
		b.Fatal(err)
	}
	cmd := exec.Command("go", "run", "-C", module, "-overlay", list, "./capture/main")
	cmd.Stderr = os.Stderr
	if err := json.Unmarshal(must(cmd.Output()), &inputs); err != nil {
		b.Fatal(err)
	}
	return inputs
}

func nameOf(p *gofront.Package) string { return filepath.Base(p.Dir) }

// bind compiles u, and returns a call of it on memory, and what that writes its results to.
func bind(generate engine.Generator, u *gofront.Unit, memory []value) (run func(), results [][]byte) {
	code := must(generate(u.Func))
	fn, block := must(jit.Load(code.Bytes, code.Frame)), jit.NewBlock(code.Layout)
	for i, slot := range code.Layout.Params {
		switch part := u.Inputs[i].Part; {
		case slot.Pointer:
			block.SetPointer(slot, unsafe.Pointer(unsafe.SliceData(memory[i].Bytes)))
		case part == gofront.Len || part == gofront.Cap:
			block.Set(slot, uint64(memory[i].Len))
		default:
			copy(block.Bytes(slot), memory[i].Bytes)
		}
	}
	for _, slot := range code.Layout.Results {
		results = append(results, block.Bytes(slot))
	}
	return func() {
		if fn.Call(block.Pointer()); len(code.Layout.Traps) > 0 && block.Get(code.Layout.Traps[0]) != 0 {
			panic("the kernel failed a check")
		}
	}, results
}

// answer returns all that u computes from a copy of memory.
func answer(generate engine.Generator, u *gofront.Unit, memory []value) []byte {
	memory = slices.Clone(memory)
	for i := range memory {
		memory[i].Bytes = bytes.Clone(memory[i].Bytes)
	}
	run, all := bind(generate, u, memory)
	run()
	for _, v := range memory {
		all = append(all, v.Bytes)
	}
	return slices.Concat(all...)
}

// BenchmarkRace sets native code beside LLVM's for the kernels of the race, on its inputs.
// Compiling starts at the front end's IR.
func BenchmarkRace(b *testing.B) {
	llvmtest.Need(b)
	native := engine.Native()
	if native == nil {
		b.Skip("this machine has no native back end")
	}
	module := must(filepath.Abs("../../bench"))
	pkgs := must(gofront.Load(module, "./suite/..."))
	inputs := captureInputs(b, module, pkgs)
	for _, p := range pkgs {
		b.Run(nameOf(p), func(b *testing.B) {
			k, memory := p.Kernels[0], inputs[nameOf(p)]
			u := k.Units[0]
			if !k.Fast && !bytes.Equal(answer(native, u, memory), answer(llvm.Generate, u, memory)) {
				b.Fatal("the back ends give different answers")
			}
			side := func(name string, generate engine.Generator) llvmtest.Side {
				return llvmtest.Side{Name: name, Compile: func() func() {
					run, _ := bind(generate, u, memory)
					return run
				}}
			}
			llvmtest.Race(b, side("native", native), side("llvm", llvm.Generate))
		})
	}
}
