package explain

import (
	"path/filepath"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/spmd"
)

// Shader explains a shader, with its textures as they are before any is set. The text is what the
// positions in its module refer to, and may be empty.
func Shader(m *gpu.Module, text string, tier *backend.Tier) (*Explanation, error) {
	f, err := m.Func(m.Default())
	if err != nil {
		return nil, err
	}
	listing := &Listing{Start: diag.Pos{File: m.Name, Line: 1}}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for n, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		listing.Lines = append(listing.Lines, &Line{Pos: diag.Pos{File: m.Name, Line: n + 1}, Text: printable(line)})
	}
	k := &Kernel{Name: filepath.Base(m.Name), Listings: []*Listing{listing}, tier: tier}
	routine, err := k.compile(f.Name, f)
	if err != nil {
		return nil, err
	}
	k.Routines = []*Routine{routine}
	f = ir.Clean(f)
	for v := range f.All(f.Body...) {
		if f.At(v).Flags&ir.InLanes != 0 {
			newLanes(k, f, v).explainShader(m.Stage, routine)
		}
	}
	return &Explanation{Target: tier.Name, Kernels: []*Kernel{k}}, nil
}

func (l *lanes) explainShader(stage gpu.Stage, routine *Routine) {
	f, at := l.f, l.f.Place(l.region)
	l.noteShapes()
	varies := map[int]bool{} // by line
	for _, v := range l.instrs {
		varies[f.Place(v).Line] = varies[f.Place(v).Line] || !l.shapes.IsUniform(v)
	}
	for _, v := range l.instrs {
		if place := f.Place(v); place != at && f.Type(v).Elem != ir.Void && l.line(place) != nil && len(l.line(place).Notes) == 0 {
			l.note(place, choose(varies[place.Line], varying, uniform))
		}
	}
	summary := l.loop(at)
	for _, r := range routine.reports {
		for _, a := range r.Accesses {
			if a.Kind == spmd.Gather || a.Kind == spmd.Private && a.Pos != at {
				l.note(a.Pos, accessTerms[a.Kind][choose(a.Store, 1, 0)])
			}
		}
		summary.add("lanes", count(r.Lanes, choose(stage == gpu.Fragment, "pixel", "invocation"))+" in each step")
	}
	summary.add("spills", describeSpills(routine))
}
