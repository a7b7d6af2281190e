package llvm_test

import (
	"io"
	"math"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/engine"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/llvm"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
	"github.com/weftsimd/weft/internal/target"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func vectorise(text string) *ir.Func {
	return must(compile.Vectorise(must(ir.Parse("test", text)), compile.Options{Target: target.AVX2, Verify: true}))
}

func spin() *ir.Func { return vectorise(string(must(os.ReadFile("testdata/spin.ir")))) }

//go:noinline
func growStack(depth int) byte {
	var room [1024]byte
	if depth > 0 {
		room[depth] = growStack(depth - 1)
	}
	return room[depth/2]
}

// harass collects garbage, profiles and traces until the test ends.
func harass(t *testing.T) {
	var stop atomic.Bool
	go func() {
		for !stop.Load() {
			runtime.GC()
		}
	}()
	t.Cleanup(func() { stop.Store(true) })
	// Either fails if go test has started it already, which does as well.
	if pprof.StartCPUProfile(io.Discard) == nil {
		t.Cleanup(pprof.StopCPUProfile)
	}
	if trace.Start(io.Discard) == nil {
		t.Cleanup(trace.Stop)
	}
}

type spinArgs struct {
	g, table     unsafe.Pointer
	off          int64
	first        bool
	n            int64
	x            float32
	_            [6]unsafe.Pointer
	count, share int64
	last         float32
	bits         int64
}

const spins = 1 << 20

// untilTheStackMoves calls run until the stack has moved under it a few times.
func untilTheStackMoves(t *testing.T, run func() (moved bool)) {
	harass(t)
	for moves, tries := 0, 0; moves < 3; tries++ {
		if tries == 2000 {
			t.Fatal("the stack never moved")
		}
		growStack(200) // the collector shrinks a stack that is much too large
		if run() {
			moves++
		}
	}
}

func TestEverythingSurvivesAMovingStack(t *testing.T) {
	p := must(llvmtest.Need(t).Compile(t.Context(), runtime.GOARCH, spin()))[0]
	if l := p.Layout(); l.Size != int(unsafe.Sizeof(spinArgs{})) {
		t.Fatalf("the layout has %d bytes and %d pointer slots", l.Size, len(l.Keeps))
	}
	for name, code := range map[string][]byte{"when asked": p.Code(), "at every poll": p.RestlessCode()} {
		fn := must(jit.Load(code, p.Frame()))
		t.Run(name, func(t *testing.T) {
			untilTheStackMoves(t, func() bool {
				var a, b [2]int64
				table := [1]*[2]int64{&b}
				before := uintptr(unsafe.Pointer(&a))
				args := spinArgs{g: unsafe.Pointer(&a), table: unsafe.Pointer(&table), off: 8, first: true, n: spins, x: 0.5}
				fn.Call(unsafe.Pointer(&args))
				if want := [2]int64{spins / 2, spins}; a != want || b != want || args.count != spins ||
					args.share != spins/2 || args.last != 1000 || args.bits != 0b10001010 {
					t.Fatalf("got %v, %v, %d, %d, %v, %b", a, b, args.count, args.share, args.last, args.bits)
				}
				return before != uintptr(unsafe.Pointer(&a))
			})
		})
	}
}

func TestPointersToLocalsSurviveWithTheArgumentsOnTheHeap(t *testing.T) {
	p := must(llvmtest.Need(t).Compile(t.Context(), runtime.GOARCH, spin()))[0]
	fn, l := must(jit.Load(p.Code(), p.Frame())), p.Layout()
	block := jit.NewBlock(l)
	block.SetPointer(l.Params[0], unsafe.Pointer(new([2]int64)))
	block.SetPointer(l.Params[1], unsafe.Pointer(&[1]*[2]int64{{}}))
	for i, x := range []uint64{8, 1, spins, uint64(math.Float32bits(0.5))} {
		block.Set(l.Params[2+i], x)
	}
	untilTheStackMoves(t, func() bool {
		var mark int
		before := uintptr(unsafe.Pointer(&mark))
		fn.Call(block.Pointer())
		if count, share := block.Get(l.Results[0]), block.Get(l.Results[1]); count != spins || share != spins/2 {
			t.Fatalf("got %d and %d", count, share)
		}
		return before != uintptr(unsafe.Pointer(&mark))
	})
}

func TestAnEndlessLoopCanBeCancelled(t *testing.T) {
	llvmtest.Need(t)
	for _, loop := range []string{
		"loop L() {\n continue L()\n }",
		"loop L() {\n for M i = 0, 1000 () {\n store args[0], i\n continue M()\n }\n continue L()\n }",
	} {
		fn := must(engine.Load(must(ir.Parse("test", "func endless(args ptr) {\n"+loop+"\n}")), llvm.Generate))
		done := make(chan struct{})
		go func() {
			runtime.GC() // never returns unless the loop yields
			close(done)
		}()
		if got := fn.Call(unsafe.Pointer(new(int64)), done); got.Code != engine.Cancelled {
			t.Errorf("got %v from\n%s", got, loop)
		}
	}
}

// Code that used more stack than it was lent would overwrite the thunk's return address.
func TestCodeStaysInsideItsFrame(t *testing.T) {
	tools := llvmtest.Need(t)
	f := vectorise(`func pick(xs ptr, k i64) i64 {
		v = load i64x256 xs[0]
		w = mul v, v
		x = pick w, k
		return x
	}`)
	p := must(tools.Compile(t.Context(), runtime.GOARCH, f))[0]
	if p.Frame() < 2048 {
		t.Fatalf("the frame has only %d bytes", p.Frame())
	}
	fn := must(jit.Load(p.Code(), p.Frame()))
	var xs [256]int64
	for i := range xs {
		xs[i] = int64(i)
	}
	var call func(depth int)
	call = func(depth int) { // at every alignment of SP
		args := struct {
			xs   *[256]int64
			k, x int64
		}{xs: &xs, k: int64(depth)}
		if fn.Call(unsafe.Pointer(&args)); args.x != int64(depth*depth) {
			t.Fatalf("lane %d is %d", depth, args.x)
		}
		if depth < 255 {
			call(depth + 1)
		}
	}
	call(0)
}

func TestAnInnermostLoopGainsOnlyItsPoll(t *testing.T) {
	text := must(llvmtest.Need(t).Assembly(t.Context(), "amd64", vectorise(`func rows(xs ptr, w i64, h i64, a f32) {
		as = splat f32x4 a
		for R y = 0, h () {
			s = for L i = 0, w (sum = f32x4(0)) {
				x = load f32x4 xs[i*16]
				p = fmul x, as
				next = fadd sum, p
				continue L(next)
			}
			store xs[y*16], s
			continue R()
		}
		return
	}`)))
	// The loop runs from the label that LLVM marks as its header to the jump back there.
	before, loop, _ := strings.Cut(text, "Inner Loop Header")
	label, _, _ := strings.Cut(before[strings.LastIndex(before, "\n.LBB")+1:], ":")
	loop, _, closed := strings.Cut(loop, "\t"+label+"\n")
	if n := strings.Count(loop, "\n\t"); !closed || n > 9 || strings.Contains(loop, "(%rsp)") || !strings.Contains(loop, "vmulps") {
		t.Errorf("the loop has %d instructions:\n%s", n, text)
	}
}
