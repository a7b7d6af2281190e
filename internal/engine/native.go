package engine

import (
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
		legal, err := compile.Lower(f, compile.Options{Target: tier.Target, Compact: true})
		if err != nil {
			return nil, err
		}
		p, err := tier.Compile(legal, regalloc.Options{})
		legal.Discard(f)
		if err != nil {
			return nil, err
		}
		name := f.Name
		return &Code{p.Code(), p.Frame(), p.Layout(), func() string { return tier.Assembly(name, p, nil) }}, nil
	}
}
