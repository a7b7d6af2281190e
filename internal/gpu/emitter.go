package gpu

import (
	"unsafe"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/opt"
)

// batchSize is the most pixels or vertices that one call shades, and so the words in a plane.
const batchSize = 512

// arguments is what the code of a module is called on.
type arguments struct {
	uniforms, in, out *uint32
	textures          [MaxTextures]*uint32
	count             int32   // a multiple of ir.WholeTrips
	first, last       int32   // the numbers of the batch's first vertex, and of the last of all
	left, top         float32 // of the batch in the picture
	width, height     float32 // of the picture
}

var (
	i32 = ir.I32.Scalar()
	f32 = ir.F32.Scalar()
)

// An Emitter builds the body of a shader, for one pixel or vertex.
type Emitter struct {
	*ir.Builder

	module  *Module
	variant Variant

	args, uniforms, in, out ir.Value
	textures                []ir.Value
	inPlanes, outPlanes     []int
	counter                 ir.Value

	fragment
}

// Func returns the function that shades a batch, in the form that package engine takes.
func (m *Module) Func(v Variant) (*ir.Func, error) {
	b := ir.NewBuilderFor("shader", 64+m.Size+200*len(m.Textures))
	b.Pos = b.Pool.PosOf(diag.Pos{File: m.Name, Line: 1, Col: 1})
	e := &Emitter{Builder: b, module: m, variant: v, inPlanes: firstPlanes(m.Inputs), outPlanes: firstPlanes(m.Outputs)}
	var a arguments
	e.args = b.Param("args", ir.Ptr.Scalar(), 0)
	e.uniforms = e.argument(ir.Ptr, unsafe.Offsetof(a.uniforms))
	e.in = e.argument(ir.Ptr, unsafe.Offsetof(a.in))
	e.out = e.argument(ir.Ptr, unsafe.Offsetof(a.out))
	for i := range m.Textures {
		e.textures = append(e.textures, e.argument(ir.Ptr, unsafe.Offsetof(a.textures)+uintptr(i)*unsafe.Sizeof(a.textures[0])))
	}
	count := b.DoConst(ir.MinU, e.argument(ir.I32, unsafe.Offsetof(a.count)), batchSize)
	_, e.counter, _ = b.For(ir.Attempt, ir.InLanes|ir.Independent|ir.Whole, b.I64(0), b.Convert(ir.ZExt, ir.I64, count))
	pos := b.Pos
	if m.Stage == Fragment {
		e.beginFragment()
	}
	if err := m.Emit(e); err != nil {
		return nil, err
	}
	if b.Pos, b.Fast = pos, false; m.Stage == Fragment {
		e.endFragment()
	}
	b.End()
	return settle(b.Finish()), nil
}

// settle makes the choices that arithmetic leaves open, so that every back end gives the same bits.
func settle(f *ir.Func) *ir.Func {
	if f.MayHaveFast(ir.FMul) {
		f = opt.Contract(ir.Clean(f))
	}
	for v := range ir.Value(f.NumValues()) {
		if in := f.At(v); in.Op.IsApproximate() {
			in.Flags |= ir.Rough
		} else if in.Op != ir.FToI {
			in.Flags &^= ir.Fast
		}
	}
	return f
}

func (e *Emitter) argument(elem ir.Elem, offset uintptr) ir.Value {
	return e.fixedLoad(elem, ir.Address{Buffer: e.args, Offset: int64(offset)})
}

// fixedLoad reads memory that no shader writes, at an address that is always in bounds.
func (e *Emitter) fixedLoad(elem ir.Elem, at ir.Address) ir.Value {
	return e.SafeLoad(elem, at, e.Bool(true), ir.Fixed)
}

// I32 returns a scalar I32 constant.
func (e *Emitter) I32(x int) ir.Value { return e.Const(i32, int64(x)) }

// F32 returns a scalar F32 constant.
func (e *Emitter) F32(x float64) ir.Value { return e.ConstFloat(f32, x) }

// Join returns the 64-bit number whose halves have the bits of lo and hi.
func (e *Emitter) Join(elem ir.Elem, lo, hi ir.Value) ir.Value {
	wide := func(x ir.Value) ir.Value { return e.Convert(ir.ZExt, ir.I64, e.Bitcast(ir.I32, x)) }
	return e.Bitcast(elem, e.Do(ir.Or, wide(lo), e.DoConst(ir.Shl, wide(hi), 32)))
}

// Half returns, as an I32, the low (0) or the high (1) word of a 64-bit number.
func (e *Emitter) Half(x ir.Value, which int) ir.Value {
	return e.Convert(ir.Narrow, ir.I32, e.DoConst(ir.ShrU, e.Bitcast(ir.I64, x), int64(32*which)))
}

// fromWords puts a number together from the one or two words that load gives.
func (e *Emitter) fromWords(elem ir.Elem, load func(elem ir.Elem, k int) ir.Value) ir.Value {
	if elem.Size() == wordSize {
		return load(elem, 0)
	}
	return e.Join(elem, load(ir.I32, 0), load(ir.I32, 1))
}

// toWords is the opposite of fromWords.
func (e *Emitter) toWords(x ir.Value) []ir.Value {
	if e.Type(x).Size() == wordSize {
		return []ir.Value{x}
	}
	return []ir.Value{e.Half(x, 0), e.Half(x, 1)}
}

// plane returns the address of this iteration's word in a plane of buffer.
func (e *Emitter) plane(name string, buffer ir.Value, plane int) ir.Address {
	start := int64(plane * batchSize * wordSize)
	buffer = e.Span(name, buffer, e.I64(start), e.I64(start+batchSize*wordSize))
	return ir.Address{Buffer: buffer, Index: e.counter, Scale: wordSize, Offset: start}
}

// Input returns a component of an input, as the Elem of its Type.
func (e *Emitter) Input(port, component int) ir.Value {
	p := e.module.Inputs[port]
	if e.module.Stage == Fragment {
		return e.varying(p.Type.Elem(), component)
	}
	return e.fromWords(p.Type.Elem(), func(elem ir.Elem, k int) ir.Value {
		return e.fixedLoad(elem, e.plane(p.Name, e.in, e.inPlanes[port]+component*p.Type.Words()+k))
	})
}

// Output gives a component of an output its final value, which has the Elem of its Type.
func (e *Emitter) Output(port, component int, x ir.Value) {
	p := e.module.Outputs[port]
	if e.module.Stage == Fragment {
		if port == e.module.Colour && component < len(e.colour) {
			e.colour[component] = x
		}
		return
	}
	for k, word := range e.toWords(x) {
		e.Store(e.plane(p.Name, e.out, e.outPlanes[port]+component*p.Type.Words()+k), word, ir.None)
	}
}

// VertexIndex returns the number of the vertex, an I32. Padding repeats the last vertex, so that it
// cannot loop for longer than a real one.
func (e *Emitter) VertexIndex() ir.Value {
	var a arguments
	index := e.Do(ir.Add, e.argument(ir.I32, unsafe.Offsetof(a.first)), e.Convert(ir.Narrow, ir.I32, e.counter))
	return e.Do(ir.MinU, index, e.argument(ir.I32, unsafe.Offsetof(a.last)))
}
