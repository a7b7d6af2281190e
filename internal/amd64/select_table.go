package amd64

import "github.com/weftsimd/weft/internal/mach"

// JumpThrough implements isel.TableJumper.
func (s *selector) JumpThrough(table, index mach.Reg) {
	distance := s.def(MOVLSX, 8, mach.Mem(table, 0).Indexed(index, mach.TableEntrySize))
	s.F.Emit(JMP, 8, mach.R(s.def(ADD, 8, mach.R(distance), mach.R(table))))
}
