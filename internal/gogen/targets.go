package gogen

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gobuild"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
)

// An architecture is a GOARCH that gets assembly.
type architecture struct {
	goarch string
	tiers  backend.List // the best first; a CPU that has one has all that follow
}

// architectures groups tiers by their GOARCH.
func architectures(tiers backend.List) (all []*architecture) {
	for i, t := range tiers {
		if i == 0 || t.GOARCH != tiers[i-1].GOARCH {
			all = append(all, &architecture{goarch: t.GOARCH})
		}
		last := all[len(all)-1]
		last.tiers = append(last.tiers, t)
	}
	return all
}

func suffix(t *backend.Tier) string { return strings.ToUpper(t.Name) }

// PlainTags are those under which a kernel is its Go function. The race detector and the sanitisers
// cannot see into assembly.
var PlainTags = []string{"purego", "noasm", "race", "msan", "asan"}

// assemblyAllowed returns those of the builds that may use assembly at all.
func assemblyAllowed(s gobuild.Set) gobuild.Set {
	s = s.And(gobuild.Tag("gc"))
	for _, tag := range PlainTags {
		s = s.And(gobuild.Tag(tag).Not())
	}
	return s
}

func (o *output) buildsOf(a *architecture) gobuild.Set {
	return o.Builds.And(assemblyAllowed(gobuild.Tag(a.goarch)))
}

// otherBuilds is those that have the kernels but no assembly.
func (o *output) otherBuilds() gobuild.Set {
	if len(o.architectures) == 0 {
		return o.Builds
	}
	native := gobuild.Tag(o.architectures[0].goarch)
	for _, a := range o.architectures[1:] {
		native = native.Or(gobuild.Tag(a.goarch))
	}
	return o.Builds.And(assemblyAllowed(native).Not())
}

// assembly names the routines of an architecture, and returns their file.
func (o *output) assembly(arch *architecture) []byte {
	file := arch.tiers[0].NewFile()
	for _, k := range o.Kernels {
		for i, u := range k.Units {
			base := "weft" + k.Name
			if len(k.Units) > 1 {
				base += "Loop" + strconv.Itoa(i+1)
			}
			for _, t := range arch.tiers {
				r := o.routines[u][t]
				r.name = o.names.fresh(o.marked(base + suffix(t)))
				for _, part := range r.inAssembly() {
					if part != r {
						part.name = o.names.fresh(o.marked(base + part.role + suffix(t)))
					}
					file.Add(part.name, part.program, func(pos int32) string { return o.quote(part.pool.Place(ir.Pos(pos))) })
				}
			}
		}
	}
	return fmt.Appendf(nil, "%s\n\n//go:build %s\n\n%s", gofront.Header, o.buildsOf(arch), file.Bytes())
}

// quote returns the comment for code that comes from a place.
func (o *output) quote(at diag.Pos) string {
	if at.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d: %s", filepath.Base(at.File), at.Line, o.Line(at))
}
