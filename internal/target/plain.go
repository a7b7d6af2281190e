package target

import "github.com/weftsimd/weft/internal/ir"

// Plain returns t with registers of 16 bytes, and with no masked access, gather or Permute.
// No CPU is quite like it. It lets tests keep the passes that read a Target from assuming AVX2.
func (t *Target) Plain() *Target {
	plain := &Target{
		Name: "plain-" + t.Name, GOARCH: t.GOARCH, VectorBytes: 16, VectorRegs: t.VectorRegs,
		scalar: t.scalar, vector: t.vector, conversions: t.conversions,
	}
	plain.vector[ir.Permute] = 0
	return plain
}
