package gofront

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// Watched translates a unit again, to show what its variables hold: each number that is assigned to
// one is also stored to a Data whose text is its name. The result is only fit to be analysed, and is
// nil if those stores make it too large.
func (p *Package) Watched(k *Kernel, u *Unit) (f *ir.Func) {
	watcher := *p
	watcher.watching, watcher.Traps = true, slices.Clone(p.Traps)
	ast.PreorderStack(k.Decl, nil, func(n ast.Node, stack []ast.Node) bool {
		if n == ast.Node(u.Loop) {
			if watched, _ := watcher.translateUnit(k, u.Loop, stack, false); watched != nil {
				f = watched.Func
			}
		}
		return f == nil
	})
	return f
}

func (t *translator) watch(name string, cells ...cell) {
	if !t.pkg.watching || t.frame.foreign || name == "" {
		return
	}
	for _, c := range cells {
		for _, x := range []ir.Value{c.x, c.imag} {
			if x != ir.None && t.b.Type(x).Elem == ir.Bool {
				x = t.b.Do(ir.Select, x, t.b.I64(1), t.b.I64(0))
			}
			if x != ir.None {
				t.b.Store(ir.Address{Buffer: t.b.Data(name)}, x, ir.None)
			}
		}
	}
}

// Function returns where the function around a place in the package begins, and its lines.
// There are none if the place is not in a function.
func (p *Package) Function(at diag.Pos) (start diag.Pos, lines []string) {
	for _, f := range p.src.files {
		if f.path != at.File || f.ast == nil {
			continue
		}
		for _, d := range f.ast.Decls {
			start, end := p.Position(d.Pos()), p.Position(d.End())
			if _, ok := d.(*ast.FuncDecl); ok && start.Line <= at.Line && at.Line <= end.Line {
				return start, strings.Split(string(f.text), "\n")[start.Line-1 : end.Line]
			}
		}
	}
	return diag.Pos{}, nil
}
