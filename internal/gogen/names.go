package gogen

import (
	"go/ast"
	"go/types"
	"maps"
	"regexp"
	"strings"
)

// names hands out identifiers that mean nothing else anywhere in the generated files.
type names struct {
	taken map[string]bool
	given map[string]string
}

func newNames(outputs []*output) *names {
	n := &names{taken: map[string]bool{}, given: map[string]string{}}
	for _, name := range types.Universe.Names() {
		n.taken[name] = true
	}
	for _, o := range outputs {
		maps.Copy(n.taken, o.Names)
		for _, k := range o.Kernels {
			for node := range ast.Preorder(k.Decl) {
				if id, ok := node.(*ast.Ident); ok {
					if _, declares := o.Info.Defs[id]; declares {
						n.taken[id.Name] = true
					}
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

var notInName = regexp.MustCompile(`[^\pL\p{Nd}]+`)

// marked tells a name at the top level of o's files from those of other outputs in the same build.
func (o *output) marked(base string) string {
	if o.File == "" {
		return base
	}
	return base + "_" + notInName.ReplaceAllString(strings.TrimSuffix(o.File, ".go"), "_")
}

// declared returns the name of something that each output declares for itself.
func (o *output) declared(base string) string { return o.names.of(base+" in "+o.File, o.marked(base)) }
