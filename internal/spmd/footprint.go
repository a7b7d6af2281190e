package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A footprint says which bytes a memory op touches, as the counter i and those of inner loops go.
type footprint struct {
	v, root ir.Value
	span    ir.Value // the Span that bounds it, if there is one and it never changes
	size    int64
	writes  bool
	roams   bool  // the root itself changes within the loop
	address poly  // in bytes from the root
	period  int64 // it is offset plus a multiple of this
	offset  int64

	// If regular, address is base + stride*i + the sum over inner of pitch*counter, and all of
	// base, stride, the pitches and the inner loops' bounds are invariant.
	// What it touches is then somewhere within reach bytes from there.
	regular      bool
	reach        int64
	base, stride poly
	inner        []sweep
}

// A sweep is how far an access moves with each trip of an inner loop.
type sweep struct {
	loop  ir.Value
	pitch poly
}

// maxStride keeps products of strides and trip counts from wrapping.
const maxStride = 1 << 20

func (l *loop) footprint(v ir.Value, invariant func(ir.Value) bool) *footprint {
	f, at := l.f, l.f.Address(v)
	fp := &footprint{v: v, root: l.root(v), size: int64(f.Accessed(v).Size()), writes: f.Op(v).IsStore()}
	fp.address = l.poly(at.Index).scaled(at.Scale).plus(constant(at.Offset))
	for buffer := at.Buffer; buffer != fp.root; buffer = f.Arg(buffer, 0) {
		if f.Op(buffer) == ir.PtrAdd {
			fp.address = fp.address.plus(l.poly(f.Arg(buffer, 1)))
		}
	}
	var moving poly
	moving, fp.offset = fp.address.split()
	for i := range moving {
		fp.period = gcd(fp.period, moving[i].coef)
	}
	if f.Op(at.Buffer) == ir.Span && invariant(at.Buffer) {
		fp.span = at.Buffer
	}
	fp.roams = !invariant(fp.root)
	fp.stride, fp.base = fp.address.along(l.counter)
	fp.regular = fp.stride.only(invariant)
	for r := l.parents[v]; r != l.region; r = l.parents[r] {
		if f.Op(r) != ir.For {
			continue
		}
		region := f.Region(r)
		if pitch, rest := fp.base.along(region.Params[0]); len(pitch) > 0 {
			fp.base, fp.inner = rest, append(fp.inner, sweep{r, pitch})
			fp.regular = fp.regular && pitch.only(invariant) && invariant(region.Args[0]) && invariant(region.Args[1])
		}
	}
	fp.reach = fp.size
	for _, x := range fp.base.atoms() {
		slope, rest := fp.base.along(x)
		step, isConst := slope.asConst()
		if most := l.mostAt(x, v); !invariant(x) && isConst && 0 < step && step < maxStride && most < maxStride {
			fp.base, fp.reach = rest, fp.reach+step*int64(most)
		}
	}
	fp.regular = fp.regular && fp.base.only(invariant)
	// Only a small index within an element is worth treating so, since a table has its Span.
	if stride, ok := fp.stride.asConst(); fp.reach > fp.size && (len(fp.stride) == 0 || ok && fp.reach > max(stride, -stride)) {
		fp.regular = false
	}
	return fp
}

// mostAt returns the most that x can be, as unsigned, wherever the given access happens.
func (l *loop) mostAt(x, access ir.Value) uint64 {
	f := l.f
	most, on := f.Range(x).UMax, when(f, f.Arg(access, ir.ArgMask), true)
	for _, v := range l.checksOn(x) {
		if l.order[v] > l.order[access] || most < maxStride {
			break
		}
		fails := when(f, f.Arg(v, 0), false)
		i := slices.IndexFunc(fails, func(t literal) bool { return t.op == ir.LtU && t.x == x && t.y == ir.None && !t.truth })
		if i >= 0 && slices.Equal(on, on.and(slices.Concat(fails[:i], fails[i+1:]))) {
			most = fails[i].c - 1
		}
	}
	return most
}

// checksOn returns the checks in the loop's own body that compare x with a constant, in order.
func (l *loop) checksOn(x ir.Value) []ir.Value {
	if l.checked == nil {
		l.checked = map[ir.Value][]ir.Value{}
		for _, v := range l.body {
			if l.f.Op(v) != ir.Check {
				continue
			}
			for _, t := range when(l.f, l.f.Arg(v, 0), false) {
				if t.op == ir.LtU && t.y == ir.None {
					l.checked[t.x] = append(l.checked[t.x], v)
				}
			}
		}
	}
	return l.checked[x]
}

// line returns the stride of an access that moves by a constant with i, and by nothing else.
func (fp *footprint) line() (stride int64, ok bool) {
	stride, ok = fp.stride.asConst()
	return stride, ok && fp.regular && !fp.roams && len(fp.inner) == 0 && -maxStride < stride && stride < maxStride
}

// start returns the lowest address that a line may touch in the iteration with this counter.
func (fp *footprint) start(counter ir.Value) poly {
	stride, _ := fp.line()
	return fp.base.plus(atom(counter).scaled(stride))
}

func (fp *footprint) isLine() bool {
	_, ok := fp.line()
	return ok
}

func (fp *footprint) samePlace(other *footprint) bool {
	return fp.root == other.root && fp.size == other.size && slices.Equal(fp.address, other.address)
}

// footprints returns those of the accesses that iterations, or other memory, can interfere with.
func (l *loop) footprints(invariant func(ir.Value) bool) (all []*footprint) {
	for _, v := range l.instrs {
		if l.f.Op(v).IsMemory() && !l.isPrivate(v) && !l.readsFixed(v) {
			all = append(all, l.footprint(v, invariant))
		}
	}
	return all
}

func (l *loop) readsFixed(v ir.Value) bool {
	return l.f.At(v).Flags&ir.Fixed != 0 || l.f.Op(l.root(v)) == ir.Data
}

// neverMeet reports whether two accesses plainly have no byte in common, in any two iterations.
func (l *loop) neverMeet(x, y *footprint) bool {
	f := l.f
	if x.root != y.root {
		return f.Op(x.root) == ir.Local || f.Op(y.root) == ir.Local
	}
	if x.roams {
		return false
	}
	if x.span != ir.None && y.span != ir.None && x.span != y.span && f.Arg(x.span, 0) == f.Arg(y.span, 0) {
		before := func(p, q ir.Value) bool { return f.Range(f.Arg(p, 2)).Max <= f.Range(f.Arg(q, 1)).Min }
		if before(x.span, y.span) || before(y.span, x.span) {
			return true
		}
	}
	// Different fields of one array stay apart, whatever their indexes. That takes addresses that
	// do not wrap, unless the period divides 2^64; in bounds, an index times its scale never does.
	period, atX, atY := gcd(x.period, y.period), x.offset, y.offset
	if period == 0 {
		return atY-atX >= x.size || atX-atY >= y.size
	}
	if period&(period-1) != 0 {
		period = max(period&-period, gcd(period, gcd(l.grain(x), l.grain(y))))
	}
	gap := ((atY-atX)%period + period) % period
	return x.size <= gap && gap+y.size <= period
}

// grain returns a step by which an access moves without wrapping. A counter that starts small has no time to get that far.
func (l *loop) grain(fp *footprint) int64 {
	moving, _ := fp.address.split()
	if slices.Equal(moving, atom(l.counter).scaled(fp.period)) && fp.isLine() && l.f.Range(l.f.Args(l.region)[0]).FitsSigned(ir.I32) {
		return fp.period
	}
	return l.f.Address(fp.v).Scale
}

func gcd(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return max(x, -x)
}
