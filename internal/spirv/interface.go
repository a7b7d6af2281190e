package spirv

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// A binding ties a variable or a specialisation constant to the module's interface.
type binding struct {
	storage      storage // inSlots for an input or an output
	first, words int     // in the module's memory or its textures
	output       bool
	components   []component // of an input or an output, by leaf
}

type component struct {
	elem    ir.Elem
	builtIn func(e *gpu.Emitter, k int) ir.Value
	port, k int
}

// A builtInInput is an input that the shader is not given by its user.
type builtInInput struct {
	stage gpu.Stage
	elem  ir.Elem
	get   func(e *gpu.Emitter, k int) ir.Value
}

func zero(e *gpu.Emitter, _ int) ir.Value        { return e.I32(0) }
func vertexIndex(e *gpu.Emitter, _ int) ir.Value { return e.VertexIndex() }
func middle(e *gpu.Emitter, _ int) ir.Value      { return e.F32(0.5) }

var builtInInputs = map[string]builtInInput{
	"FragCoord":      {gpu.Fragment, ir.F32, (*gpu.Emitter).FragCoord},
	"FrontFacing":    {gpu.Fragment, ir.Bool, func(e *gpu.Emitter, _ int) ir.Value { return e.Bool(true) }},
	"PointCoord":     {gpu.Fragment, ir.F32, middle},
	"SamplePosition": {gpu.Fragment, ir.F32, middle},
	"SampleId":       {gpu.Fragment, ir.I32, zero},
	"VertexIndex":    {gpu.Vertex, ir.I32, vertexIndex},
	"VertexId":       {gpu.Vertex, ir.I32, vertexIndex},
	"InstanceIndex":  {gpu.Vertex, ir.I32, zero},
	"InstanceId":     {gpu.Vertex, ir.I32, zero},
	"BaseVertex":     {gpu.Vertex, ir.I32, zero},
	"BaseInstance":   {gpu.Vertex, ir.I32, zero},
	"DrawIndex":      {gpu.Vertex, ir.I32, zero},
}

// A describer lists a module's interface, with the types that it has before it is specialised.
type describer struct {
	*translator
	taken     map[[2]string]bool // names, by their list
	portWords [2]int             // of the inputs and of the outputs
	colour    uint64             // the rank of the output that is the colour so far
}

func (p *program) describe() {
	d := &describer{translator: p.newTranslator(&gpu.Emitter{Builder: ir.NewBuilder("")}), taken: map[[2]string]bool{}}
	d.declareGlobals()
	p.bindings, p.module.Colour, p.module.Emit = map[*instruction]*binding{}, -1, p.emit
	ordered := slices.Clone(p.globals)
	slices.SortStableFunc(ordered, func(x, y *instruction) int { return cmp.Compare(p.rank(x), p.rank(y)) })
	for _, in := range ordered {
		if d.in = in; in.role == declaration {
			d.variable(in)
		} else if id, ok := p.decorated(in.target(), "SpecId"); ok && in.role == constant && d.values[in.number].kind == scalar {
			x := d.values[in.number]
			d.uniforms(x.typ, cmp.Or(p.names[in.target()], fmt.Sprint("constant", id)), fmt.Sprint(id), x.leaves)
		}
	}
}

// rank orders variables by set and binding, and then by location and index.
func (p *program) rank(in *instruction) (rank uint64) {
	for _, name := range []string{"DescriptorSet", "Binding", "Location", "Index"} {
		n, _ := p.decorated(in.target(), name)
		rank = rank<<16 | uint64(min(n, 0xffff))
	}
	return rank
}

func (d *describer) variable(in *instruction) {
	ty, class := d.pointee(in), storageClasses.name(in.literals[0])
	inner := ty
	for inner.kind == array {
		inner = inner.part
	}
	if d.has(target{inner.id, whole}, "BufferBlock") {
		class = "StorageBuffer"
	}
	switch name := d.nameOf(in, ty, class); {
	case class == "Private", (class == "Input" || class == "Output") && !d.ports[in.id]:
	case (class == "Input" || class == "Output") && !ty.opaque:
		d.port(in, ty, name, class == "Output")
	case (class == "Uniform" || class == "UniformConstant" || class == "PushConstant") && !ty.opaque:
		var initial []ir.Value
		if len(in.operands) > 0 {
			initial = d.matching(ty, d.get(in.operands[0]).leaves)
		}
		d.uniforms(d.laidOut(ty, in.target()), name, d.names[target{ty.id, whole}], initial)
	case !in.used:
	case class == "UniformConstant" && inner.kind == sampler:
		d.bindings[in] = &binding{storage: inTextures, words: ty.words}
	case class == "UniformConstant" && inner.kind == image:
		d.textures(in, ty, name)
	case class == "UniformConstant":
		d.refuse(in, "%.200s is a structure that holds textures, which is not supported", name)
	default:
		d.refuse(in, "%.200s has the storage class %s, which is not supported", cmp.Or(name, "a block"), class)
	}
}

// nameOf returns what a variable is called. A block may have no name, which leaves its members their own.
func (d *describer) nameOf(in *instruction, ty *typ, class string) string {
	at := in.target()
	if name := d.names[at]; name != "" || ty.kind == structure && d.names[target{ty.id, 0}] != "" {
		return name
	}
	set, _ := d.decorated(at, "DescriptorSet")
	binding, bound := d.decorated(at, "Binding")
	location, located := d.decorated(at, "Location")
	switch {
	case bound && set != 0:
		return fmt.Sprintf("set%d.binding%d", set, binding)
	case bound:
		return fmt.Sprint("binding", binding)
	case located:
		return fmt.Sprint("location", location)
	case class == "PushConstant":
		return "push"
	}
	return fmt.Sprint("id", in.id)
}

// A field is a part of a variable that has a name of its own: numbers of one type, or one texture.
type field struct {
	*typ
	path    string // from the variable's name on
	word    int
	builtIn string
}

func (d *describer) fields(f field, at target, visit func(field)) {
	if n, ok := d.decorated(at, "BuiltIn"); ok {
		f.builtIn = builtIns.name(n)
	}
	if d.spend(1 + len(f.path)/8); len(f.path) > maxName {
		d.refuse(d.in, "a name is longer than the limit of %d bytes", maxName)
	}
	switch {
	case f.kind == structure:
		for i, m := range f.members {
			at := target{f.id, uint32(i)}
			d.fields(field{m.typ, f.path + "." + cmp.Or(d.names[at], fmt.Sprint("member", i)), f.word + m.word, ""}, at, visit)
		}
	case f.kind == array && f.part.elem == ir.Void:
		for k := range f.count {
			d.fields(field{f.part, fmt.Sprintf("%s[%d]", f.path, k), f.word + k*f.stride, f.builtIn}, target{}, visit)
		}
	case f.kind != void:
		visit(f)
	}
}

// unique returns the name of a field, changed if its list has that already.
func (d *describer) unique(list, name string, f field) string {
	if name == "" && f.path != "" {
		name = f.path[1:]
	} else {
		name += f.path
	}
	if name = gpu.Quotable(name); len(name) > maxName {
		d.refuse(d.in, "a name is longer than the limit of %d bytes", maxName)
	}
	if d.taken[[2]string{list, name}] {
		name = fmt.Sprintf("%s#%d", name, len(d.taken))
	}
	d.taken[[2]string{list, name}] = true
	return name
}

// element returns a field's type or, if it is an array, that of its elements.
func (f field) element() *typ {
	if f.kind == array {
		return f.part
	}
	return f.typ
}

// uniforms gives the current instruction memory. The alias may stand for its name.
func (d *describer) uniforms(ty *typ, name, alias string, initial []ir.Value) {
	m := d.module
	b := &binding{storage: inUniforms, first: len(m.Memory), words: ty.words}
	if d.bindings[d.in] = b; b.first+b.words > gpu.MaxUniformWords {
		d.refuse(d.in, "the uniforms take more than the limit of %d words", gpu.MaxUniformWords)
	}
	m.Memory = append(m.Memory, make([]uint32, b.words)...)
	d.fields(field{typ: ty, word: b.first}, target{}, func(f field) {
		u := gpu.Uniform{Name: d.unique("uniforms", name, f), Type: f.element().scalar, Constant: d.in.role == constant}
		if alias != "" && len(alias) <= maxName {
			u.Alias = alias + f.path
		}
		if f.kind == array {
			u.Count, u.Stride = f.count, f.stride
		}
		f.element().each(f.word, func(word int, _ ir.Elem) { u.Offsets = append(u.Offsets, word) })
		if m.Uniforms = append(m.Uniforms, u); len(m.Uniforms) > maxUniforms {
			d.refuse(d.in, "there are more uniforms than the limit of %d", maxUniforms)
		}
	})
	if initial == nil {
		return
	}
	ty.each(b.first, func(word int, elem ir.Elem) {
		bits, _ := d.Bits(initial[0])
		for k := range inMemory(elem).Size() / 4 {
			m.Memory[word+k] = uint32(bits >> (32 * k))
		}
		initial = initial[1:]
	})
}

func (d *describer) textures(in *instruction, ty *typ, name string) {
	m := d.module
	d.bindings[in] = &binding{storage: inTextures, first: len(m.Textures), words: ty.words}
	d.fields(field{typ: ty}, target{}, func(f field) {
		if m.Textures = append(m.Textures, d.unique("textures", name, f)); len(m.Textures) > gpu.MaxTextures {
			d.refuse(in, "there are more textures than the limit of %d", gpu.MaxTextures)
		}
	})
}

func (d *describer) port(in *instruction, ty *typ, name string, output bool) {
	m, b := d.module, &binding{output: output}
	ports, words, list := &m.Inputs, &d.portWords[0], "inputs"
	if d.bindings[in] = b; output {
		ports, words, list = &m.Outputs, &d.portWords[1], "outputs"
	}
	d.fields(field{typ: ty}, in.target(), func(f field) {
		if *words += f.words; *words > gpu.MaxPortWords {
			d.refuse(in, "the %s take more than the limit of %d words", list, gpu.MaxPortWords)
		}
		c, name := component{elem: f.element().elem, port: len(*ports)}, name
		switch known := builtInInputs[f.builtIn]; {
		case output || f.builtIn == "":
			if f.builtIn != "" {
				name, f.path = "gl_"+f.builtIn, ""
			} else if output && (m.Colour < 0 || d.rank(in) < d.colour) {
				m.Colour, d.colour = c.port, d.rank(in)
			}
			*ports = append(*ports, gpu.Port{Name: d.unique(list, name, f), Type: f.element().scalar, Len: f.leaves})
		case f.builtIn == "HelperInvocation" && m.Stage == gpu.Fragment && ty.elem == ir.Bool:
			b.storage, b.words = inHelper, ty.words
		case known.get != nil && known.stage == m.Stage && known.elem == c.elem:
			c.builtIn = known.get
		case in.used:
			d.refuse(in, "the built-in input %s is not supported, in this stage and with this type", f.builtIn)
		}
		for c.k = range f.leaves {
			b.components = append(b.components, c)
		}
	})
}

// bind makes a global variable, and returns the pointer to it.
func (t *translator) bind(in *instruction) value {
	ty, b := t.pointee(in), t.bindings[in]
	if b != nil && b.storage != inSlots {
		if b.storage == inUniforms {
			ty = t.laidOut(ty, in.target())
		}
		if ty.words > b.words {
			t.refuse(in, "a specialisation constant cannot make a uniform larger than it is at first")
		}
		return t.begin(in, &variable{storage: b.storage, first: b.first}, ty)
	}
	p := t.begin(in, t.allocate(in, ty), ty)
	if b != nil && !slices.EqualFunc(b.components, t.elems(ty), func(c component, elem ir.Elem) bool { return c.elem == elem }) {
		t.refuse(in, "a specialisation constant cannot change the size of an input or an output")
	}
	if b != nil && !b.output {
		leaves := make([]ir.Value, len(b.components))
		for i, c := range b.components {
			if c.builtIn != nil {
				leaves[i] = c.builtIn(t.Emitter, c.k)
			} else {
				leaves[i] = t.fromMemory(c.elem, t.Input(c.port, c.k))
			}
		}
		t.store(p, leaves)
	}
	return p
}

func (p *program) isOutput(in *instruction) bool {
	return p.bindings[in] != nil && p.bindings[in].output
}

// deliver gives the outputs their final values.
func (t *translator) deliver() {
	for _, in := range t.globals {
		if t.at(in); !t.isOutput(in) {
			continue
		}
		for i, x := range t.load(t.values[in.number]) {
			c := t.bindings[in].components[i]
			t.Output(c.port, c.k, t.toMemory(x))
		}
	}
}
