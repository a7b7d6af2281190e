package main

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/wefttest"
)

//go:embed numbers.asm
var numbersText string

// The functions of numbers.asm.
const (
	fib = iota
	ackermann
	collatz
	longest
)

func numbers(t testing.TB) program {
	p, err := assemble("numbers.asm", numbersText)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestNumbers(t *testing.T) {
	p := numbers(t)
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		f, err := p.compile(backend)
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range []invocation{
			{fib, [2]int64{1}, 1}, {fib, [2]int64{15}, 610}, {ackermann, [2]int64{2, 3}, 9}, {ackermann, [2]int64{3, 3}, 61},
			{collatz, [2]int64{27}, 111}, {longest, [2]int64{100}, 97},
		} {
			got := invocation{Function: want.Function, Args: want.Args}
			if err := f.Call(&got); err != nil || got != want {
				t.Errorf("compiled: got %v, %v, want %v", got, err, want)
			}
			if got := p.interpret(want.Function, want.Args[0], want.Args[1]); got != want.Result {
				t.Errorf("interpreted: got %d, want %v", got, want)
			}
		}
		if err := f.Call(&invocation{Function: fib, Args: [2]int64{5000}}); !errors.Is(err, weft.ErrDepth) {
			t.Errorf("deep recursion: got %v", err)
		}
	})
}

func TestCommand(t *testing.T) {
	var out strings.Builder
	if err := run([]string{"numbers.asm", "fib", "10"}, &out); err != nil || strings.Count(out.String(), " 55 in ") != 2 {
		t.Errorf("got %v\n%s", err, &out)
	}
	spin := filepath.Join(t.TempDir(), "spin.asm")
	if err := os.WriteFile(spin, []byte("func spin\nagain:\njump again"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := run([]string{"-limit", "5ms", spin, "spin"}, &out); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an endless loop: got %v", err)
	}
}

func TestBadPrograms(t *testing.T) {
	for text, want := range map[string]string{
		"ret 1":                 "f:1: want func NAME",
		"func f\nnop":           "f:2: there is no instruction nop",
		"func f\nadd r0 r1":     "f:2: add takes 3 operands",
		"func f\nset r8 1":      "f:2: r8 is not a register",
		"func f\nret x":         "f:2: x is not a register or number",
		"func f\njump away":     "f:2: away is not a label",
		"func f\ncall r0 g 1 2": "f:2: g is not a function",
	} {
		if _, err := assemble("f", text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func BenchmarkVM(b *testing.B) {
	p := numbers(b)
	for _, c := range []invocation{{Function: fib, Args: [2]int64{25}}, {Function: longest, Args: [2]int64{10000}}} {
		b.Run(p[c.Function].name, func(b *testing.B) {
			b.Run("go", func(b *testing.B) {
				for b.Loop() {
					p.interpret(c.Function, c.Args[0], c.Args[1])
				}
			})
			wefttest.Benchmark(b, p.compile, func(b *testing.B, f *weft.Func[invocation]) {
				for b.Loop() {
					f.Call(&c)
				}
			})
		})
	}
}
