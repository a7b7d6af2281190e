package gpu

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weftsimd/weft/internal/engine"
	"github.com/weftsimd/weft/internal/ir"
)

// A Program is a module with the values of its uniforms, its textures, and the code made for it so far.
// It may run in several goroutines at once, while nothing is being set.
type Program struct {
	*Module
	Values []uint32   // of the uniforms
	Bound  []*Texture // by texture; nil until it is set

	load    func(*ir.Func) (*engine.Func, error)
	threads int

	mu       sync.Mutex
	compiled []compiled // the latest last
}

type compiled struct {
	key  []uint32
	code *engine.Func
}

// maxVariants is how many variants a program keeps the code of.
const maxVariants = 16

// NewProgram returns a program whose code load makes, and which runs in that many goroutines, or in
// one for each core if that is zero. It compiles at once unless the code depends on what is yet to be set.
func NewProgram(m *Module, load func(*ir.Func) (*engine.Func, error), threads int) (*Program, error) {
	p := &Program{Module: m, Values: slices.Clone(m.Memory), Bound: make([]*Texture, len(m.Textures)), load: load, threads: threads}
	if len(m.Textures) > 0 || slices.ContainsFunc(m.Uniforms, func(u Uniform) bool { return u.Constant }) {
		return p, nil
	}
	_, err := p.prepare(false)
	return p, err
}

// prepare returns a worker with the code for what has been set, and the arguments that all batches share.
func (p *Program) prepare(floatColour bool) (worker, error) {
	v, args := Variant{Memory: p.Values, FloatColour: floatColour}, arguments{uniforms: unsafe.SliceData(p.Values)}
	key := []uint32{bit(floatColour)}
	for i, t := range p.Bound {
		if t == nil {
			t = unset
		}
		v.Samplers, args.textures[i] = append(v.Samplers, t.Sampler), &t.words[0]
		key = append(key, uint32(t.Filter), uint32(t.Wrap), bit(t.Float))
	}
	for _, u := range p.Uniforms {
		for i := 0; u.Constant && i < u.components(); i++ {
			key = append(key, p.Values[u.word(i):][:u.Type.Words()]...)
		}
	}

	code, err := p.code(v, key)
	return worker{code: code, args: args, quads: p.usesQuads(v)}, err
}

// code returns the code of a variant, which key identifies.
func (p *Program) code(v Variant, key []uint32) (*engine.Func, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.compiled, func(c compiled) bool { return slices.Equal(c.key, key) }); i >= 0 {
		return p.compiled[i].code, nil
	}
	f, err := p.Func(v)
	if err != nil {
		return nil, err
	}
	f.GiveUp()
	code, err := p.load(f)
	if err == nil {
		p.compiled = append(slices.Delete(p.compiled, 0, len(p.compiled)/maxVariants), compiled{key, code})
	}
	return code, err
}

func bit(x bool) uint32 {
	if x {
		return 1
	}
	return 0
}

// A plane holds one word for each pixel or vertex of a batch.
type plane = [batchSize]uint32

// A worker shades one batch after another.
type worker struct {
	code  *engine.Func
	args  arguments
	quads bool
	done  <-chan struct{}
}

// shade runs the first n pixels or vertices of a batch, and some padding. It reports whether it finished.
func (w *worker) shade(n int, in, out []plane) bool {
	w.args.in, w.args.out = &in[0][0], &out[0][0]
	w.args.count = int32(ceilDiv(n, ir.WholeTrips) * ir.WholeTrips)
	return w.code.Call(unsafe.Pointer(&w.args), w.done).Code == engine.Finished
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// deal shares out that many batches. Each goroutine calls start once, and what that returns for each
// batch that it takes, which must report whether it finished.
func (p *Program) deal(ctx context.Context, batches int, floatColour bool, start func(*worker) func(batch int) bool) error {
	prepared, err := p.prepare(floatColour)
	if err != nil {
		return err
	}
	var taken, finished atomic.Int64
	work := func() {
		w := prepared
		w.done = ctx.Done()
		run := start(&w)
		for batch := taken.Add(1) - 1; batch < int64(batches) && ctx.Err() == nil && run(int(batch)); batch = taken.Add(1) - 1 {
			finished.Add(1)
		}
	}
	threads := p.threads
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	var others sync.WaitGroup
	for range min(threads, batches) - 1 {
		others.Go(work)
	}
	work()
	if others.Wait(); finished.Load() < int64(batches) {
		return ctx.Err()
	}
	return nil
}
