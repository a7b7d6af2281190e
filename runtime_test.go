package weft_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/wefttest"
)

var compiles = flag.Int("compiles", 600, "how many functions TestCodeIsFreed compiles")

func TestFuncDescribesItself(t *testing.T) {
	wefttest.Backends(t, func(t *testing.T, asked weft.Backend) {
		f, want := compile(t, saxpy, asked), pick(backend.Host() == nil, weft.Interpreter, asked)
		if f.Backend() != want {
			t.Errorf("got the back end %v, want %v", f.Backend(), want)
		}
		if ir := f.IR(); !strings.Contains(ir, "for.lanes") || !strings.Contains(ir, "fmul") {
			t.Errorf("the IR is\n%s", ir)
		}
		if text := f.Assembly(); strings.Contains(strings.ToLower(text), "mul") != (want != weft.Interpreter) {
			t.Errorf("the assembly is\n%s", text)
		}
	})
}

func TestCancellation(t *testing.T) {
	endless := map[string]func(b *weft.Builder, _ *struct{}){
		"loop": func(b *weft.Builder, _ *struct{}) { b.Loop(func() {}) },
		"recursion": func(b *weft.Builder, _ *struct{}) {
			var fork func(index)
			fork = weft.Define(b, func(n index) {
				b.If(n.Gt(b.Int(0)), func() { fork(n.Sub(b.Int(1))); fork(n.Sub(b.Int(1))) })
			})
			fork(b.Int(200))
		},
		"lanes": func(b *weft.Builder, _ *struct{}) {
			b.Lanes(b.Int(100), func(i index) { b.While(func() weft.Bool { return i.Ne(b.Int(7)) }, func() {}) })
		},
	}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		for name, build := range endless {
			f := compile(t, build, backend)
			ctx, cancel := context.WithCancel(t.Context())
			// The collection ends only if the running code lets it in.
			time.AfterFunc(5*time.Millisecond, func() { runtime.GC(); cancel() })
			if err := f.CallContext(ctx, &struct{}{}); !errors.Is(err, context.Canceled) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		f, a := compile(t, saxpy, backend), saxpyArgs{2, []float32{1}, []float32{1}}
		ctx, cancel := context.WithCancel(t.Context())
		before := f.CallContext(ctx, &a)
		cancel()
		if after := f.CallContext(ctx, &a); before != nil || after != context.Canceled || a.Y[0] != 3 {
			t.Errorf("got %v, then %v, and %v", before, after, a.Y)
		}
	})
}

func TestCallDoesNotAllocate(t *testing.T) {
	f := compile(t, saxpy)
	if f.Backend() == weft.Interpreter {
		t.Skip("the interpreter allocates")
	}
	if n := testing.AllocsPerRun(100, func() {
		var x, y [9]float32
		f.Call(&saxpyArgs{2, x[:], y[:]})
		f.CallContext(t.Context(), &saxpyArgs{2, x[:], y[:]})
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// inflate grows the stack, so that the next collections shrink it, which moves it.
func inflate(depth int) byte {
	var pad [1024]byte
	if pad[depth%len(pad)] = 1; depth > 0 {
		return inflate(depth-1) + pad[0]
	}
	return 0
}

func TestStackMovesUnderACall(t *testing.T) {
	type args struct {
		Counts []int32
		Rounds int
	}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		f := compile(t, func(b *weft.Builder, p *args) {
			counts, own := weft.SliceField(b, &p.Counts), weft.NewArray[weft.Val[int32]](b, 40)
			round := weft.Define(b, func() {
				b.Lanes(counts.Len(), func(i index) { own.Set(i, counts.At(i).Add(weft.Const[int32](b, 1))) })
				b.Lanes(counts.Len(), func(i index) { counts.Set(i, own.At(i)) })
			})
			b.For(b.Int(0), weft.Field(b, &p.Rounds).Get(), func(index) { round() })
		}, backend)
		rounds := pick(f.Backend() == weft.Interpreter, 100, pick(testing.Short(), 10000, 200000))
		var collector sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		collector.Go(func() {
			for ctx.Err() == nil {
				runtime.GC()
			}
		})
		defer collector.Wait()
		defer stop()
		for range 5 {
			inflate(2000)
			var counts [40]int32
			f.Call(&args{counts[:], rounds})
			if least, most := slices.Min(counts[:]), slices.Max(counts[:]); int(least) != rounds || most != least {
				t.Fatalf("the counts are from %d to %d, want %d", least, most, rounds)
			}
		}
	})
}

func TestManyGoroutines(t *testing.T) {
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		shared, y := compile(t, saxpy, backend), make([]float32, 4*21)
		var all sync.WaitGroup
		for part := range slices.Chunk(y, 21) {
			all.Go(func() {
				own, err := weft.Compile(saxpy, backend)
				if err != nil || own.IR() != shared.IR() || own.Assembly() != shared.Assembly() {
					t.Errorf("the same function came out differently: %v", err)
					return
				}
				for range 50 {
					own.Call(&saxpyArgs{1, slices.Repeat([]float32{1}, len(part)), part})
					shared.Call(&saxpyArgs{2, slices.Repeat([]float32{1}, len(part)), part})
				}
			})
		}
		if all.Wait(); slices.Min(y) != 150 || slices.Max(y) != 150 {
			t.Errorf("got %v", y)
		}
	})
}

// footprint returns the bytes of live heap and of executable memory, once what is unreachable has gone.
func footprint(t *testing.T) (heap, code int64) {
	for range 3 {
		done := make(chan struct{})
		runtime.AddCleanup(new([2]*int), func(done chan struct{}) { close(done) }, done)
		runtime.GC()
		<-done
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Skip("the system does not list its mappings")
	}
	for line := range strings.Lines(string(maps)) {
		var from, to uint64
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &access); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(access, "wx") {
			t.Errorf("memory is writable and executable: %s", line)
		}
		code += pick(strings.Contains(access, "x"), int64(to-from), 0)
	}
	return int64(stats.HeapAlloc), code
}

func TestCodeIsFreed(t *testing.T) {
	heap, code := footprint(t)
	for i := range *compiles {
		var n int
		compile(t, func(b *weft.Builder, p *int) { weft.Field(b, p).Set(b.Int(i)) }).Call(&n)
		if n != i {
			t.Fatalf("function %d gave %d", i, n)
		}
	}
	heapAfter, codeAfter := footprint(t)
	t.Logf("%d compiles added %d bytes of heap and %d of code", *compiles, heapAfter-heap, codeAfter-code)
	if heapAfter-heap > 512<<10 || codeAfter-code > 256<<10 {
		t.Error("that is too much")
	}
}
