package gogen

import (
	"go/ast"
	"go/types"

	"github.com/weftsimd/weft/internal/gofront"
)

// names hands out identifiers that mean nothing else anywhere in the generated files.
type names struct {
	taken map[string]bool
	given map[string]string
}

func newNames(p *gofront.Package) *names {
	n := &names{taken: map[string]bool{}, given: map[string]string{}}
	for _, name := range types.Universe.Names() {
		n.taken[name] = true
	}
	for name := range p.Names {
		n.taken[name] = true
	}
	for _, k := range p.Kernels {
		for node := range ast.Preorder(k.Decl) {
			if id, ok := node.(*ast.Ident); ok {
				if _, declares := p.Info.Defs[id]; declares {
					n.taken[id.Name] = true
				}
			}
		}
	}
	return n
}

// fresh returns a name like base that it has not returned before.
func (n *names) fresh(base string) string {
	for n.taken[base] {
		base += "_"
	}
	n.taken[base] = true
	return base
}

// of returns the name for key, making one like base the first time.
func (n *names) of(key, base string) string {
	if n.given[key] == "" {
		n.given[key] = n.fresh(base)
	}
	return n.given[key]
}

// own returns the name of something that weft declares.
func (n *names) own(base string) string { return n.of(base, base) }
