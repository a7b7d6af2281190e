package filetest

import (
	"fmt"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/irrun"
)

// Record returns the test's run lines as machine code of the tier, for another machine to replay.
// It returns nil if there are none.
func (t Test) Record(tier *backend.Tier) (*irrun.Recording, error) {
	var calls []irrun.Call
	var name string
	for _, d := range t.directives {
		if d.kind != "run" {
			continue
		}
		args, _, _ := strings.Cut(d.text, "->")
		call, err := parseCall(t.Func, args)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.place, err)
		}
		calls, name = append(calls, call), d.place+": "+t.Func.Name
	}
	if calls == nil {
		return nil, nil
	}
	p, err := irrun.CompileFor(t.Func, tier)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return p.Record(name, calls)
}
