package engine

import (
	"sync"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/regalloc"
)

// Native returns weft's own generator for this machine, or nil if it has none.
func Native() Generator {
	tier := backend.Host()
	if tier == nil {
		return nil
	}
	return func(f *ir.Func) (*Code, error) {
		p, err := translate(f, tier)
		if err != nil {
			return nil, err
		}
		defer p.Discard()
		code := &Code{Bytes: p.Code(), Frame: p.Frame(), Layout: p.Layout()}
		if !f.IsGivenUp() {
			code.Assembly = sync.OnceValue(func() string { return listing(f, tier) })
		}
		return code, nil
	}
}

func translate(f *ir.Func, tier *backend.Tier) (backend.Program, error) {
	legal, err := compile.Lower(f, compile.Options{Target: tier.Target, Compact: true})
	if err != nil {
		return nil, err
	}
	defer legal.Discard(f)
	return tier.Compile(legal, regalloc.Options{})
}

// listing compiles f again, with the same outcome. Few ever ask, so the rest need not keep what it takes.
func listing(f *ir.Func, tier *backend.Tier) string {
	p, err := translate(f, tier)
	if err != nil {
		panic(err)
	}
	defer p.Discard()
	return tier.Assembly(f.Name, p, nil)
}
