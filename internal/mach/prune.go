package mach

import (
	"slices"

	"github.com/weftsimd/weft/internal/reuse"
)

// Prune removes, before allocation, the instructions that have results and whose
// results nothing reads. So selection may look through an instruction that it
// has emitted, and leave it behind.
func (f *Func) Prune(m *Machine) {
	read := reuse.Zeros[bool](f.Heap, len(f.Values))
	// A value is read only after its definition in the order of placing.
	for _, b := range slices.Backward(f.Blocks) {
		for _, r := range b.Args {
			read[r] = true
		}
		for i := len(b.Insts) - 1; i >= 0; i-- {
			in := &b.Insts[i]
			roles, defines, needed := m.Roles(in), false, false
			for j, role := range roles {
				if role&Def != 0 {
					defines, needed = true, needed || read[in.Args[j].Reg]
				}
			}
			if defines && !needed {
				in.Op = Invalid
				continue
			}
			for _, o := range in.Args {
				read[o.Reg], read[o.Index] = true, true
			}
		}
		b.Insts = slices.DeleteFunc(b.Insts, func(in Inst) bool { return in.Op == Invalid })
	}
}
