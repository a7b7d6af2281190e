package driver

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

const (
	regionSize = 1 << 20 // more than any buffer needs
	marginSize = 128     // bytes watched on a side that has no guard page
	numRows    = 2       // in a slice of slices
)

// regions lie between guard pages. Every trial uses them again.
var regions [][]byte

// A buffer is the memory behind one argument, or several that overlap.
type buffer struct {
	elem   reflect.Type
	views  []*view
	memory []byte // margins included
	first  int    // the element of memory from which the views count
}

// A view is a slice, a string or the target of a pointer.
type view struct {
	name            string
	start, len, cap int
	bounds          *[2]Linear
	set             func(first unsafe.Pointer) // makes the argument
}

// An input is the arguments of one trial.
type input struct {
	trial
	args    []reflect.Value
	buffers []*buffer
	shared  map[reflect.Type]*buffer
}

// rand returns a source that depends on the trial and a name alone, so that an
// argument stays what it was when the shrinker removes another.
func (t trial) rand(name string) *rand.Rand {
	h := fnv.New64a()
	h.Write([]byte(name))
	return rand.New(rand.NewPCG(t.seed, h.Sum64()))
}

func (t trial) arguments(params []Param, signature reflect.Type) *input {
	in := &input{trial: t, shared: map[reflect.Type]*buffer{}}
	for i, p := range params {
		arg := reflect.New(signature.In(i)).Elem()
		in.prepare(arg, p)
		in.args = append(in.args, arg)
	}
	for i, b := range in.buffers {
		if i == len(regions) {
			regions = append(regions, guardedRegion())
		}
		in.place(b, regions[i])
	}
	return in
}

// prepare sets arg, or adds a view that will.
func (in *input) prepare(arg reflect.Value, p Param) {
	r, t := in.rand(p.Name), arg.Type()
	v := &view{name: p.Name, len: p.Len.at(in.n), bounds: p.Bounds}
	v.cap = v.len
	victim := r.IntN(3) == 0
	if victim && in.mode == short && v.len > 0 {
		v.len = max(0, v.len-1-r.IntN(2)*r.IntN(v.len))
		v.cap = []int{v.len, v.cap}[r.IntN(2)]
	}
	switch t.Kind() {
	case reflect.String:
		v.cap = v.len
		v.set = func(first unsafe.Pointer) { arg.SetString(unsafe.String((*byte)(first), v.len)) }
		in.buffers = append(in.buffers, &buffer{elem: reflect.TypeFor[byte](), views: []*view{v}})
	case reflect.Pointer:
		if in.mode == absent && p.MayBeNil {
			return
		}
		elem := t.Elem()
		if v.len = 1; elem.Kind() == reflect.Array {
			v.len, elem = elem.Len(), elem.Elem()
		}
		v.cap = v.len
		v.set = func(first unsafe.Pointer) { arg.Set(reflect.NewAt(t.Elem(), first)) }
		in.add(v, elem, r)
	case reflect.Slice:
		if in.mode == absent && victim {
			return
		}
		if t.Elem().Kind() == reflect.Slice {
			arg.Set(reflect.MakeSlice(t, numRows, numRows))
			for i := range numRows {
				in.prepare(arg.Index(i), Param{Name: fmt.Sprintf("%s[%d]", p.Name, i), Len: p.Len})
			}
			return
		}
		v.set = func(first unsafe.Pointer) { arg.Set(reflect.SliceAt(t.Elem(), first, v.cap).Slice(0, v.len)) }
		in.add(v, t.Elem(), r)
	default:
		if p.Bounds != nil {
			arg.SetInt(int64(in.between(r, p.Bounds)))
		} else {
			layoutOf(t).fill(r, unsafe.Slice((*byte)(arg.Addr().UnsafePointer()), t.Size()), int(t.Size()))
		}
	}
}

func (t trial) between(r *rand.Rand, bounds *[2]Linear) int {
	lo, hi := bounds[0].at(t.n), bounds[1].at(t.n)
	return lo + r.IntN(hi-lo+1)
}

// add gives v a buffer of its own, or a place in the one that its type shares.
func (in *input) add(v *view, elem reflect.Type, r *rand.Rand) {
	shares := (in.mode == inPlace || in.mode == overlapping) && r.IntN(4) != 0
	b := in.shared[elem]
	if !shares || b == nil {
		b = &buffer{elem: elem}
		in.buffers = append(in.buffers, b)
	}
	if shares {
		in.shared[elem] = b
		if in.mode == overlapping {
			v.start = r.IntN([]int{3, 10, 40, in.n + 1}[r.IntN(4)])
		}
	}
	b.views = append(b.views, v)
}

// place puts b against one of region's guard pages or between them, fills it and makes its arguments.
func (in *input) place(b *buffer, region []byte) {
	r, size, l := in.rand(b.views[0].name+" values"), int(b.elem.Size()), layoutOf(b.elem)
	count := 0
	for _, v := range b.views {
		count = max(count, v.start+v.cap)
	}
	margin := (marginSize + size - 1) / size
	switch r.IntN(4) {
	case 0:
		b.memory = region[:(count+margin)*size]
	case 1:
		b.first, b.memory = margin, region[r.IntN(64)*b.elem.Align():][:(count+2*margin)*size]
	default:
		b.first, b.memory = margin, region[len(region)-(count+margin)*size:]
	}
	l.fill(r, b.memory, size)

	for _, v := range b.views {
		start := (b.first + v.start) * size
		if v.bounds != nil && v.len > 0 {
			few := r.IntN(3) == 0 // many collisions
			for i := range v.len {
				x := in.between(r, v.bounds)
				if few {
					x %= 3
				}
				l[0].put(b.memory[start+i*size:], uint64(x))
			}
			if in.mode == wild {
				outlier := []uint64{uint64(v.bounds[1].at(in.n) + 1), l[0].draw(r, edges)}[r.IntN(2)]
				l[0].put(b.memory[start+r.IntN(v.len)*size:], outlier)
			}
		}
		v.set(unsafe.Add(unsafe.Pointer(&b.memory[0]), start))
	}
}

func (in *input) snapshot() (copies [][]byte) {
	for _, b := range in.buffers {
		copies = append(copies, slices.Clone(b.memory))
	}
	return copies
}

func (in *input) restore(copies [][]byte) {
	for i, b := range in.buffers {
		copy(b.memory, copies[i])
	}
}

// difference describes the first element that is not as in a snapshot, or returns "".
func (in *input) difference(snapshot [][]byte) string {
	for i, b := range in.buffers {
		want := snapshot[i]
		if bytes.Equal(b.memory, want) {
			continue
		}
		size, l := int(b.elem.Size()), layoutOf(b.elem)
		for at := 0; at < len(want); at += size {
			if !l.equal(b.memory[at:], want[at:]) {
				v := b.views[0]
				return fmt.Sprintf("%s[%d] is %v, but Go leaves %v", v.name, at/size-b.first-v.start, b.show(b.memory[at:]),
					b.show(want[at:]))
			}
		}
	}
	return ""
}

// show prints the element at the start of memory.
func (b *buffer) show(memory []byte) string {
	p := reflect.New(b.elem)
	copy(unsafe.Slice((*byte)(p.UnsafePointer()), b.elem.Size()), memory)
	return fmt.Sprint(p.Elem())
}

// describe lists the arguments and how they overlap.
func (in *input) describe(params []Param) string {
	const width = 400
	var lines []string
	for i, arg := range in.args {
		name, text := params[i].Name, fmt.Sprint(reflect.Indirect(arg))
		switch {
		case arg.Kind() == reflect.Pointer && arg.IsNil():
			text = "nil"
		case arg.Kind() == reflect.String:
			text = fmt.Sprintf("%+q", arg)
		case arg.Kind() == reflect.Slice:
			name += fmt.Sprintf(" (len %d, cap %d)", arg.Len(), arg.Cap())
		}
		if len(text) > width {
			text = text[:width] + "..."
		}
		lines = append(lines, name+" = "+text)
	}
	for _, b := range in.buffers {
		for _, v := range b.views[1:] {
			lines = append(lines, fmt.Sprintf("%s starts at %s[%d]", v.name, b.views[0].name, v.start-b.views[0].start))
		}
	}
	return strings.Join(lines, "\n")
}
