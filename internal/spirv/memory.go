package spirv

import (
	"slices"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// A variable is where the contents of an OpVariable are.
type variable struct {
	storage storage
	slots   []ir.Value // by word; a number of two words is at the first
	array   gpu.Array
	first   int // its word in the module's memory, or its texture
}

type storage uint8

const (
	inSlots    storage = iota
	inTable            // slots that hold constants, and never change
	inArray            // private memory
	inUniforms         // read only, as are the rest
	inTextures
	inHelper // whether the pixel has been discarded
)

// Choosing among a few slots at run time is quicker than gathering, and keeps uniform values uniform.
const (
	mostChosen      = 4 // elements of an array
	mostChosenWords = 64
)

// A reference is what is known while translating of a pointer or a texture. It names the part of a
// variable at word + index*stride, where the index is the value's one leaf, and less than count.
type reference struct {
	*variable
	to                  *typ
	word, stride, count int
}

// allocate makes the variable of an instruction, if it is one that each pixel has for itself.
func (t *translator) allocate(in *instruction, ty *typ) *variable {
	if ty.opaque || ty.kind == void {
		t.refuse(in, "a variable that holds textures, samplers, pointers or nothing is not supported")
	}
	switch large := in.indexed && (ty.longest > mostChosen || ty.words > mostChosenWords); {
	case large && in.only != nil && !in.varies && t.bindings[in] == nil:
		return &variable{storage: inTable}
	case large:
		if t.private += ty.words; t.private > gpu.MaxPrivateWords {
			t.refuse(in, "the variables that are indexed at run time take more than the limit of %d words", gpu.MaxPrivateWords)
		}
		return &variable{storage: inArray, array: t.NewArray(ty.words)}
	}
	return &variable{}
}

// pointee returns the type of a variable's contents.
func (t *translator) pointee(in *instruction) *typ {
	ty := t.typeOf(in.resultType)
	if ty.kind != pointer {
		t.wrong("its type is not a pointer")
	}
	return ty.part
}

// begin starts the life of a variable, and returns the pointer to it.
func (t *translator) begin(in *instruction, v *variable, ty *typ) value {
	p := value{t.typeOf(in.resultType), []ir.Value{t.I32(0)}, &reference{variable: v, to: ty, count: 1}}
	switch {
	case v.storage == inTable && v.slots == nil:
		v.fill(ty, t.matching(ty, t.get(in.only).leaves))
	case v.storage == inSlots:
		v.fill(ty, t.zeros(ty))
	case v.storage == inArray:
		v.array.Clear()
	}
	if len(in.operands) > 0 && v.storage <= inArray {
		t.store(p, t.get(in.operands[0]).leaves)
	}
	return p
}

func (v *variable) fill(ty *typ, leaves []ir.Value) {
	v.slots = make([]ir.Value, ty.words)
	ty.each(0, func(word int, _ ir.Elem) { v.slots[word], leaves = leaves[0], leaves[1:] })
}

// accessChain follows indexes into a pointer. One that is out of range reaches the last element.
func accessChain(a operands) value {
	r, index := *a.args[0].ref, a.args[0].leaves[0]
	for _, step := range a.args[1:] {
		if step.kind != scalar || !step.elem.IsInt() {
			a.wrong("an index is not an integer")
		}
		k := step.leaves[0]
		if r.to.isList() {
			k = a.within(k, r.to.count)
		}
		if known, isConst := a.Bits(k); isConst || !r.to.isList() {
			child, ok := r.to.child(known)
			if !ok || !isConst {
				a.wrong("an index selects nothing")
			}
			r.to, r.word = child.typ, r.word+child.word
			continue
		}
		if stride := r.to.stride; stride > 0 {
			unit := gcd(r.stride, stride)
			index = a.Do(ir.Add, a.DoConst(ir.Mul, index, int64(r.stride/unit)), a.DoConst(ir.Mul, k, int64(stride/unit)))
			r.stride, r.count = unit, ((r.count-1)*r.stride+(r.to.count-1)*stride)/unit+1
		}
		r.to = r.to.part
	}
	return value{a.result, []ir.Value{index}, &r}
}

// within returns an integer of any width as an I32 that is less than count.
func (t *translator) within(index ir.Value, count int) ir.Value {
	return t.Resize(ir.ZExt, ir.I32, t.DoConst(ir.MinU, index, int64(count-1)))
}

func gcd(x, y int) int {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}

func load(a operands) value {
	p := a.args[0]
	if p.ref.storage != inTextures {
		return value{typ: a.result, leaves: a.load(p)}
	}
	if a.result.kind != p.ref.to.kind || a.result.kind == array {
		a.refuse(a.in, "%s of anything but one texture or sampler is not supported", a.in.name)
	}
	if kind := p.ref.to.shape.unsupported; kind != "" {
		a.refuse(a.in, "%s is not supported", kind)
	}
	return value{a.result, p.leaves, p.ref}
}

func store(a operands) []ir.Value {
	a.store(a.args[0], a.args[1].leaves)
	return nil
}

func copyMemory(a operands) []ir.Value {
	a.store(a.args[0], a.load(a.args[1]))
	return nil
}

// inMemory returns what stands for an element in memory, where a Bool is a word.
func inMemory(elem ir.Elem) ir.Elem {
	if elem == ir.Bool {
		return ir.I32
	}
	return elem
}

func (t *translator) fromMemory(elem ir.Elem, x ir.Value) ir.Value {
	if elem == ir.Bool {
		return t.DoConst(ir.Ne, x, 0)
	}
	return x
}

func (t *translator) toMemory(x ir.Value) ir.Value {
	if t.Type(x).Elem == ir.Bool {
		return t.Do(ir.Select, x, t.I32(1), t.I32(0))
	}
	return x
}

func (t *translator) load(p value) (leaves []ir.Value) {
	r, index := p.ref, p.leaves[0]
	t.spend(r.to.leaves * (1 + r.to.depth))
	r.to.each(r.word, func(word int, elem ir.Elem) {
		var x ir.Value
		switch at := (gpu.Place{Word: r.first + word, Index: index, Stride: r.stride}); r.storage {
		case inSlots, inTable:
			t.spend(r.count)
			options := make([]ir.Value, r.count)
			for k := range options {
				// With several indexes in one, some of its values cannot occur.
				if options[k] = r.slots[word+k*r.stride]; options[k] == ir.None || t.Type(options[k]).Elem != elem {
					options[k] = t.Zero(elem.Scalar())
				}
			}
			x = t.Choose(index, options)
		case inArray:
			x = t.fromMemory(elem, r.array.Load(inMemory(elem), at))
		case inUniforms:
			x = t.fromMemory(elem, t.Uniform(inMemory(elem), at))
		case inHelper:
			x = t.IsHelper()
		default:
			t.wrong("a texture cannot be copied")
		}
		t.spend(1)
		leaves = append(leaves, x)
	})
	return leaves
}

func (t *translator) store(p value, leaves []ir.Value) {
	r, index := p.ref, p.leaves[0]
	if r.storage == inTable {
		return
	} else if r.storage > inArray {
		t.wrong("it writes to something that can only be read")
	}
	t.spend(r.to.leaves * r.to.depth)
	leaves = t.matching(r.to, leaves)
	r.to.each(r.word, func(word int, elem ir.Elem) {
		x := leaves[0]
		switch leaves = leaves[1:]; {
		case r.storage == inArray:
			r.array.Store(gpu.Place{Word: word, Index: index, Stride: r.stride}, t.toMemory(x))
		case r.count == 1:
			r.slots[word] = x
		default:
			for k := range r.count {
				if slot := &r.slots[word+k*r.stride]; *slot != ir.None && t.Type(*slot).Elem == elem {
					*slot = t.Do(ir.Select, t.DoConst(ir.Eq, index, int64(k)), x, *slot)
				}
				t.spend(1)
			}
		}
	})
}

// matching returns leaves, which must be those of a value of type ty.
func (t *translator) matching(ty *typ, leaves []ir.Value) []ir.Value {
	if !slices.EqualFunc(leaves, t.elems(ty), func(x ir.Value, elem ir.Elem) bool { return t.Type(x).Elem == elem }) {
		t.wrong("its types do not agree")
	}
	return leaves
}

// eachSlot visits the slots that hold the numbers of some roots.
func (t *translator) eachSlot(roots []*instruction, visit func(slot *ir.Value)) {
	t.spend(len(roots))
	for _, root := range roots {
		if r := t.values[root.number].ref; r != nil && r.storage == inSlots {
			t.spend(len(r.slots))
			for i, x := range r.slots {
				if x != ir.None {
					visit(&r.slots[i])
				}
			}
		}
	}
}
