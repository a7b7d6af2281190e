package llvm

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// No access promises any alignment, and no address is inbounds: a byte slice may be read at any
// offset, and the lanes that are off may point anywhere.

var unaligned = i32.all(1)

// offset returns base + index*scale. A vector of indexes, which are signed, gives a vector of pointers.
func (w *writer) offset(base, index val, scale int64) val {
	if index.name == "0" {
		return base
	}
	if scale < 0 {
		index = w.cast("sext", index, index.ints(64))
		index, scale = w.binary("mul", index, index.all(scale)), 1
	}
	return w.def(ptr.times(index.lanes), "getelementptr [%d x i8], %v, %v", scale, base, index)
}

func (w *writer) plus(base val, bytes int64) val { return w.offset(base, i64.all(bytes), 1) }

func (w *writer) load(t typ, at val) val { return w.def(t, "load %v, %v, align 1", t, at) }

func (w *writer) store(at, x val) val {
	w.do("store %v, %v, align 1", x, at)
	return val{}
}

// access returns the address of a memory op, its mask with a lane for each of t, and whether that is all on.
func (i *inst) access(t typ) (at, mask val, full bool) {
	at = i.offset(i.plus(i.x, i.Imm), i.y, int64(i.Aux))
	if i.f.Is(i.Args[ir.ArgMask], -1) {
		return at, t.ints(1).all(1), true
	}
	return at, i.lanesOn(i.z), false
}

// when does a scalar access if cond holds. If not, a load gives zero.
func (i *inst) when(cond val, access func() val) val {
	on, off, join := i.newBlock("on"), i.newBlock("off"), i.newBlock("join")
	var x, zero val
	if i.Op == ir.Load {
		x, zero = val{i.to, i.fresh("%v")}, i.to.all(0)
		join.phis = []val{x}
	}
	i.branch(cond, 0, on, off)
	i.start(on)
	i.jump(join, access())
	i.start(off)
	i.jump(join, zero)
	i.start(join)
	return x
}

// opaque keeps LLVM from knowing that any lane of a mask is off. When LLVM 19 splits a masked load
// for AVX2, and works out that a whole piece is off, it loads that piece without a mask.
func (w *writer) opaque(mask val) val {
	never := w.compare("icmp eq", guardParam, ptr.all(0))
	return w.binary("or", mask, w.splat(never, mask.lanes))
}

func load(i *inst) val {
	at, mask, full := i.access(i.to)
	plain := func() val {
		switch {
		case i.Args[ir.ArgBuffer] == i.f.Params[paramGuard]:
			return i.def(i.to, "load volatile %v, %v", i.to, at)
		case i.Flags&ir.Fixed != 0:
			return i.def(i.to, "load %v, %v, align 1, !invariant.load %s", i.to, at, nothing)
		}
		return i.load(i.to, at)
	}
	var x val
	switch zero := i.to.all(0); {
	case at.lanes > 1:
		x = i.intrinsic(i.to, "masked.gather"+i.to.suffix()+at.suffix(), at, unaligned, mask, zero)
	case full:
		x = plain()
	case i.f.Is(i.Args[ir.ArgSafe], 1):
		x = i.choose(mask, plain(), zero)
	case i.to.lanes > 1:
		x = i.intrinsic(i.to, "masked.load"+i.to.suffix()+at.suffix(), at, unaligned, i.opaque(mask), zero)
	default:
		x = i.when(mask, plain)
	}
	// What a Local holds at first is any bits to us, but to LLVM it is undef, which may differ at each use.
	if root := i.f.Root(i.Args[ir.ArgBuffer]); i.hasLocals && i.f.Op(root) != ir.Data && !slices.Contains(i.f.Params, root) {
		return i.freeze(x)
	}
	return x
}

func store(i *inst) val {
	x := i.value(i.Args[ir.ArgValue])
	switch at, mask, full := i.access(x.typ); {
	case at.lanes > 1:
		return i.intrinsic(typ{}, "masked.scatter"+x.suffix()+at.suffix(), x, at, unaligned, mask)
	case full:
		return i.store(at, x)
	case x.lanes > 1:
		return i.intrinsic(typ{}, "masked.store"+x.suffix()+at.suffix(), x, at, unaligned, mask)
	default:
		return i.when(mask, func() val { return i.store(at, x) })
	}
}

func storePacked(i *inst) val {
	x := i.value(i.Args[ir.ArgValue])
	at, mask, _ := i.access(x.typ)
	return i.intrinsic(typ{}, "masked.compressstore"+x.suffix(), x, at, mask)
}

// alloca goes in the entry block, so that the size of the stack is fixed.
func (w *writer) alloca(size int64) val {
	defer func(current *block) { w.block = current }(w.block)
	w.block = w.blocks[0]
	return w.def(ptr, "alloca [%d x i8], align 16", size)
}
