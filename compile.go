package weft

import (
	"context"
	"errors"
	"unsafe"

	"github.com/weftsimd/weft/internal/engine"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/llvm"
)

// A Func is a compiled function whose arguments and results are the fields of an A. Any number of
// goroutines may use it at once. Its code is freed once it is unreachable.
type Func[A any] struct {
	code    *engine.Func
	source  *ir.Func
	backend Backend
}

// Compile calls build once, and compiles the operations that it records.
//
// A is a struct that holds the arguments and results. The pointer p only serves to name its fields,
// to [Field] and its like: what they hold while build runs means nothing.
//
// If build misuses the [Builder], it is abandoned there, and the error starts with that file and line.
// Compile is safe for concurrent use.
func Compile[A any](build func(b *Builder, p *A), options ...Option) (*Func[A], error) {
	s := settings{depth: defaultDepth}
	for _, o := range options {
		o.apply(&s)
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	p := new(A)
	source, err := record(s, unsafe.Pointer(p), unsafe.Sizeof(*p), func(b *Builder) { build(b, p) })
	if err != nil {
		return nil, err
	}
	code, backend, err := load(source, s.backend)
	if err != nil {
		return nil, explain(err)
	}
	return &Func[A]{code, source, backend}, nil
}

func load(f *ir.Func, backend Backend) (*engine.Func, Backend, error) {
	var generate engine.Generator
	switch backend {
	case Native:
		generate = engine.Native()
	case LLVM:
		generate = llvm.Generate
	}
	if generate == nil {
		code, err := engine.Interpret(f)
		return code, Interpreter, err
	}
	code, err := engine.Load(f, generate)
	return code, backend, err
}

// ErrDepth is returned by a call in which the functions made by [Define] nest deeper than [MaxDepth].
var ErrDepth = errors.New("weft: calls nest too deep")

// Call runs f on args. Machine code allocates nothing, and neither args nor its slices escape.
//
// Where the same operations would panic in Go, Call panics with the same [runtime.Error]. The only
// error is [ErrDepth]. After either, the stores before that point may or may not have been made.
// If several indexes in a [Builder.Lanes] are out of range, the panic may name one that is not the first.
func (f *Func[A]) Call(args *A) error {
	return outcome(f.code.Call(notNil(args), nil))
}

// CallContext is like [Func.Call], but gives up and returns ctx.Err() once ctx is done. Running code
// notices that when it yields to the scheduler, which is every 10 to 20 ms, and pays nothing before.
func (f *Func[A]) CallContext(ctx context.Context, args *A) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	trap := f.code.Call(notNil(args), ctx.Done())
	if trap.Code == engine.Cancelled {
		return ctx.Err()
	}
	return outcome(trap)
}

// Backend returns the back end that f got.
func (f *Func[A]) Backend() Backend { return f.backend }

// IR returns what was recorded, in the compiler's own notation, which may change between releases.
func (f *Func[A]) IR() string { return f.source.String() }

// Assembly returns a listing of f's machine code, or "" if f is interpreted.
func (f *Func[A]) Assembly() string { return f.code.Assembly() }
