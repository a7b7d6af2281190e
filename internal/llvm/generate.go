package llvm

import (
	"context"
	"runtime"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/engine"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
)

// Generate is the engine.Generator of this back end. Loops get the lanes that they would get natively.
func Generate(f *ir.Func) (*engine.Code, error) {
	if err := Loadable(); err != nil {
		return nil, err
	}
	tier := backend.Host()
	if tier == nil {
		return nil, jit.ErrUnavailable
	}
	ctx := context.Background()
	tools, err := Find(ctx)
	if err != nil {
		return nil, err
	}
	vector, err := compile.Vectorise(f, compile.Options{Target: tier.Target})
	if err != nil {
		return nil, err
	}
	programs, err := tools.Compile(ctx, runtime.GOARCH, vector)
	if err != nil {
		return nil, err
	}
	p := programs[0]
	return &engine.Code{Bytes: p.Code(), Frame: p.Frame(), Layout: p.Layout(), Assembly: func() string {
		text, err := tools.Assembly(ctx, runtime.GOARCH, vector)
		if err != nil {
			return err.Error()
		}
		return text
	}}, nil
}
