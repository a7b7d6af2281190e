package arm64

import "github.com/weftsimd/weft/internal/mach"

// JumpThrough implements isel.TableJumper.
func (s *selector) JumpThrough(table, index mach.Reg) {
	distance := s.def(LDRS, mach.TableEntrySize, mach.Mem(table, 0).Indexed(index, mach.TableEntrySize))
	s.F.Emit(BR, 8, s.def(ADD, 8, mach.R(table), distance))
}
