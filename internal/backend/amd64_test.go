package backend

import (
	"slices"
	"testing"

	"github.com/weftsimd/weft/internal/amd64"
)

// Package amd64 shows that what it emits is within these sets.
func TestGatesAskForAllThatAMD64TiersMayUse(t *testing.T) {
	for tier, features := range map[*Tier]amd64.Features{AVX2: amd64.TierAVX2, AVX512: amd64.TierAVX512} {
		var asked []string
		for _, f := range tier.Gate {
			asked = append(asked, f.Name)
		}
		want := features.Names()
		slices.Sort(asked)
		if slices.Sort(want); !slices.Equal(asked, want) {
			t.Errorf("%s asks for %v, want %v", tier.Name, asked, want)
		}
	}
}
