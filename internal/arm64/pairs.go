package arm64

import (
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// pairWindow is how many instructions an access may pass, which bounds the lives that this lengthens.
const pairWindow = 32

// pairAccesses merges the loads, and the stores, of neighbouring registers' worth in b. A load moves
// up past anything but a store or a poll. A store moves down past anything but an access or a poll.
func pairAccesses(f *mach.Func, b *mach.Block) {
	for i := range b.Insts {
		first := &b.Insts[i]
		if !isPairable(first) {
			continue
		}
		for j := i + 1; j < min(len(b.Insts), i+pairWindow); j++ {
			second := &b.Insts[j]
			if pair, ok := paired(f, first, second); ok {
				*first, *second = pair, mach.Inst{}
				if pair.Op == FSTP {
					*first, *second = *second, *first
				}
				break
			}
			if form := &forms[second.Op]; second.Op == mach.Poll ||
				second.Op >= mach.FirstOp && form.accessesMemory() && (first.Op == FSTR || form.isStore()) {
				break
			}
		}
	}
	b.Insts = slices.DeleteFunc(b.Insts, func(in mach.Inst) bool { return in.Op == mach.Invalid })
}

func isPairable(in *mach.Inst) bool {
	return (in.Op == FLDR || in.Op == FSTR) && in.Size == vectorBytes && in.Args[1].Kind == mach.Address && in.Args[1].Index == 0
}

func paired(f *mach.Func, low, high *mach.Inst) (mach.Inst, bool) {
	if high.Op != low.Op || !isPairable(high) {
		return mach.Inst{}, false
	}
	if low.Args[1].Disp > high.Args[1].Disp {
		low, high = high, low
	}
	at := low.Args[1]
	if high.Args[1] != mach.Mem(at.Reg, at.Disp+vectorBytes) || !fitsPair(at.Disp) {
		return mach.Inst{}, false
	}
	f.Pos = low.Pos
	return f.NewInst(inPairs[low.Op], vectorBytes, low.Args[0], high.Args[0], at), true
}
