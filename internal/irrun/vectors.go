package irrun

import (
	"slices"

	"github.com/weftsimd/weft/internal/flow"
	"github.com/weftsimd/weft/internal/ir"
)

// Compiled functions take and return only scalars, so each vector goes through a buffer of its
// own: a parameter becomes a pointer in its place, and a result a pointer after all the others.

// throughMemory returns f without vector parameters and results.
func throughMemory(f *ir.Func) *ir.Func {
	if !slices.ContainsFunc(append(f.Types(f.Params), f.Results...), ir.Type.IsVector) {
		return f
	}
	b := f.Sibling()
	c := ir.NewCopier(b, f)
	for _, p := range f.Params {
		t := f.Type(p)
		if !t.IsVector() {
			c.Set(p, b.Param(f.Text(p), t, f.At(p).Flags))
			continue
		}
		c.Set(p, flow.Load(b, t, ir.Address{Buffer: b.Param(f.Text(p), ir.Ptr.Scalar(), 0)}))
	}
	outs := make([]ir.Value, len(f.Results))
	b.Results = []ir.Type{}
	for i, t := range f.Results {
		if t.IsVector() {
			outs[i] = b.Param("result", ir.Ptr.Scalar(), 0)
		} else {
			b.Results = append(b.Results, t)
		}
	}
	c.Hook = func(c *ir.Copier, v ir.Value) bool {
		if f.Op(v) != ir.Return {
			return false
		}
		var scalars []ir.Value
		for i, x := range c.GetAll(f.Args(v)) {
			if outs[i] == ir.None {
				scalars = append(scalars, x)
			} else {
				flow.Store(b, ir.Address{Buffer: outs[i]}, x)
			}
		}
		b.Return(scalars...)
		return true
	}
	c.Body(f.Body)
	return b.Finish()
}

// callThroughMemory makes the call c, which suits f, with run, which takes calls for throughMemory(f).
func callThroughMemory(f *ir.Func, c Call, run func(Call) (Outcome, error)) (Outcome, error) {
	inner := Call{slices.Clone(c.Args), slices.Clone(c.Buffers)}
	buffer := func(t ir.Type, lanes []ir.Bits) []ir.Bits {
		inner.Buffers = append(inner.Buffers, Buffer{t.InMemory().Elem, lanes})
		return []ir.Bits{Pointer(len(inner.Buffers)-1, 0)}
	}
	for i, t := range f.Types(f.Params) {
		if t.IsVector() {
			inner.Args[i] = buffer(t, c.Args[i])
		}
	}
	firstResult := len(inner.Buffers)
	for _, t := range f.Results {
		if t.IsVector() {
			inner.Args = append(inner.Args, buffer(t, make([]ir.Bits, t.Lanes())))
		}
	}
	out, err := run(inner)
	if err != nil || out.Trap.Code != 0 {
		return out, err
	}
	vectors := out.Buffers[firstResult:]
	for i, t := range f.Results {
		if t.IsVector() {
			out.Results, vectors = slices.Insert(out.Results, i, vectors[0].Lanes), vectors[1:]
		}
	}
	out.Buffers = out.Buffers[:len(c.Buffers)]
	return out, nil
}
