package weft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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

// An Option adjusts [Compile]: a [Backend], [Fast] or [MaxDepth].
type Option interface{ apply(*settings) }

type settings struct {
	backend Backend
	fast    bool
	depth   int
}

const (
	defaultDepth = 1000
	deepest      = 1 << 20 // far more frames than any stack holds
)

func (s settings) check() error {
	if s.depth < 1 || s.depth > deepest {
		return fmt.Errorf("weft: MaxDepth is %d, but must be from 1 to %d", s.depth, deepest)
	}
	_, err := s.backend.MarshalText()
	return err
}

type option func(*settings)

func (o option) apply(s *settings) { o(s) }

// Fast allows float arithmetic to be fused and reordered, which a float sum in [Builder.Lanes] needs,
// and reciprocals and their roots to be 4 ULP off. Results may then differ between back ends and
// CPUs. It never assumes that values are finite.
func Fast() Option { return option(func(s *settings) { s.fast = true }) }

// MaxDepth sets how deep calls of the functions made by [Define] may nest. The default is 1000.
// Room for that many frames is taken from the calling goroutine's stack, and is limited to 1 MiB.
func MaxDepth(calls int) Option { return option(func(s *settings) { s.depth = calls }) }

// A Backend is a way to run a function. As an [Option], it chooses that way.
type Backend int

// The back ends.
const (
	// Native, the default, is weft's own code generator, for amd64 with AVX2 or AVX-512 and for
	// arm64. On any other CPU, and where the system has no executable memory, it gives way to Interpreter.
	Native Backend = iota

	// Interpreter runs anywhere and gives the same answers, hundreds of times more slowly.
	Interpreter

	// LLVM runs the opt and llc commands of LLVM 15 or later, found on PATH or through WEFT_LLVM,
	// on linux/amd64 and linux/arm64. It takes far longer to compile. If they are missing, Compile fails.
	LLVM
)

var backendNames = []string{Native: "native", Interpreter: "interp", LLVM: "llvm"}

func (b Backend) apply(s *settings) { s.backend = b }

// String returns "native", "interp" or "llvm".
func (b Backend) String() string {
	if uint(b) >= uint(len(backendNames)) {
		return fmt.Sprintf("Backend(%d)", int(b))
	}
	return backendNames[b]
}

// MarshalText returns the name that String does.
func (b Backend) MarshalText() ([]byte, error) {
	name := []byte(b.String())
	return name, new(Backend).UnmarshalText(name)
}

// UnmarshalText sets b from its name, which lets it be a flag by [flag.TextVar].
func (b *Backend) UnmarshalText(name []byte) error {
	i := slices.Index(backendNames, string(name))
	if i < 0 {
		return fmt.Errorf("weft: there is no back end %q; choose from %s", name, strings.Join(backendNames, ", "))
	}
	*b = Backend(i)
	return nil
}
