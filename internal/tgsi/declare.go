package tgsi

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// A builtin gives a channel of an input that the caller does not.
type builtin func(e *gpu.Emitter, channel int) ir.Value

func constantBuiltin(x int) builtin {
	return func(e *gpu.Emitter, _ int) ir.Value { return e.I32(x) }
}

func vertexIndex(e *gpu.Emitter, _ int) ir.Value { return e.VertexIndex() }

// builtins gives, for each stage, the semantics that are built in. A draw is one instance of one primitive, facing front.
var builtins = [...]map[string]builtin{
	gpu.Fragment: {
		"IN POSITION": (*gpu.Emitter).FragCoord, "SV POSITION": (*gpu.Emitter).FragCoord,
		"IN FACE": func(e *gpu.Emitter, c int) ir.Value { return e.F32([channels]float64{1, 0, 0, 1}[c]) },
		"SV FACE": constantBuiltin(-1), "SV HELPER_INVOCATION": constantBuiltin(0),
		"IN PRIM_ID": constantBuiltin(0), "IN LAYER": constantBuiltin(0), "IN VIEWPORT_INDEX": constantBuiltin(0),
		"SV PRIM_ID": constantBuiltin(0), "SV LAYER": constantBuiltin(0), "SV VIEWPORT_INDEX": constantBuiltin(0),
	},
	gpu.Vertex: {
		"SV VERTEXID": vertexIndex, "SV VERTEXID_NOBASE": vertexIndex, "SV BASEVERTEX": constantBuiltin(0),
		"SV INSTANCEID": constantBuiltin(0), "SV BASEINSTANCE": constantBuiltin(0), "SV DRAWID": constantBuiltin(0),
	},
}

var (
	// semantics are those that an input or output may have.
	semantics = strings.Fields(`POSITION COLOR BCOLOR FOG PSIZE GENERIC NORMAL FACE EDGEFLAG PRIM_ID STENCIL CLIPDIST
		CLIPVERTEX TEXCOORD PCOORD VIEWPORT_INDEX VIEWPORT_MASK LAYER SAMPLEMASK`)

	// idleAttributes and idleProperties make no difference to one shader that covers a whole picture.
	idleAttributes = strings.Fields(`LOCAL INVARIANT CONSTANT LINEAR PERSPECTIVE COLOR CENTER CENTROID SAMPLE FLOAT UNORM SNORM`)
	idleProperties = strings.Fields(`FS_COLOR0_WRITES_ALL_CBUFS FS_DEPTH_LAYOUT FS_EARLY_DEPTH_STENCIL FS_POST_DEPTH_COVERAGE
		FS_BLEND_EQUATION_ADVANCED VS_PROHIBIT_UCPS VS_WINDOW_SPACE_POSITION NUM_CLIPDIST_ENABLED NUM_CULLDIST_ENABLED
		NEXT_SHADER SEPARABLE_PROGRAM LAYER_VIEWPORT_RELATIVE`)
)

var (
	stages        = map[string]gpu.Stage{"FRAG": gpu.Fragment, "VERT": gpu.Vertex}
	refusedStages = []string{"GEOM", "TESS_CTRL", "TESS_EVAL", "COMP"}
)

// Is reports whether a text starts as TGSI does.
func Is(text string) bool {
	const enough = 16 // for the name of a stage
	s := scanner{text: text}
	s.skipSpace()
	first := newScanner([]byte(text[s.end:min(s.end+enough, len(text))])).token
	_, ok := stages[first]
	return ok || slices.Contains(refusedStages, first)
}

func (p *parser) header() {
	stage, ok := stages[p.token]
	switch pos := p.pos; {
	case ok:
		p.module.Stage = stage
	case slices.Contains(refusedStages, p.token):
		refuse(pos, "%s shaders are not supported, only FRAG and VERT", p.token)
	default:
		p.after = pos
		p.unexpected("FRAG or VERT, with which TGSI starts")
	}
	p.next()
}

func (p *parser) property() {
	either := func(no, yes string) bool {
		if p.token != no && p.token != yes && p.token != "0" && p.token != "1" {
			p.unexpected(no + " or " + yes)
		}
		value := p.next()
		return value == yes || value == "1"
	}
	switch pos, name := p.word("the name of a property"); {
	case name == "FS_COORD_ORIGIN":
		p.module.LowerLeft = either("UPPER_LEFT", "LOWER_LEFT")
	case name == "FS_COORD_PIXEL_CENTER":
		p.module.Corners = either("HALF_INTEGER", "INTEGER")
	default:
		if _, value := p.word("its value"); value != "0" && !slices.Contains(idleProperties, name) {
			refuse(pos, "property %s is not supported", name)
		}
	}
}

// fileKind returns the kind of register that the token names, and does not move on.
func (p *parser) fileKind() fileKind {
	for kind := range fileKinds {
		if p.token == fileKinds[kind].name {
			return fileKind(kind)
		}
	}
	if slices.Contains(refusedFiles, p.token) {
		refuse(p.pos, "%s registers are not supported", p.token)
	}
	p.unexpected("a register, such as TEMP[0]")
	return 0
}

func (p *parser) buffer(pos place, n int) *file {
	if n < 0 || n >= maxBuffers {
		refuse(pos, "there is no constant buffer %d: the limit is %d buffers", n, maxBuffers)
	}
	return &p.files[int(constants)+n]
}

// span reads [FIRST] or [FIRST..LAST].
func (p *parser) span() (first, last int) {
	p.expect("[")
	first = p.number()
	if last = first; p.accept(".") {
		p.expect(".")
		pos := p.pos
		if last = p.number(); last < first {
			refuse(pos, "the range %d..%d runs backwards", first, last)
		}
	}
	p.expect("]")
	return first, last
}

func (p *parser) declaration() {
	pos := p.pos
	f := &p.files[p.fileKind()]
	if p.next(); f.kind == immediates {
		refuse(pos, "an immediate is declared with its value, as in IMM[0] FLT32 {0, 0, 0, 1}")
	}
	first, last := p.span()
	if f.kind == constants && p.token == "[" && first == last {
		f = p.buffer(pos, first)
		first, last = p.span()
	}
	if p.accept(".") {
		p.writeMask(p.letters())
	}
	var r register
	for p.accept(",") {
		p.attribute(f, &r, first, last)
	}
	if f.kind == systemValues && r.builtin == nil {
		refuse(pos, "a system value needs a semantic, such as POSITION or VERTEXID")
	}
	f.declare(pos, first, last, r)
}

func (f *file) declare(pos place, first, last int, r register) {
	if limit := fileKinds[f.kind].limit; last >= limit {
		refuse(pos, "%s[%d] is past the limit of %d such registers", f.name(), last, limit)
	}
	f.registers = append(f.registers, make([]*register, max(last+1-len(f.registers), 0))...)
	all := slices.Repeat([]register{r}, last-first+1)
	for i := range all {
		switch {
		case f.registers[first+i] == nil:
			f.registers[first+i] = &all[i]
		case f.kind != inputs && f.kind != outputs: // several variables may share one of those
			refuse(pos, "%s[%d] is declared twice", f.name(), first+i)
		}
	}
}

func (p *parser) attribute(f *file, r *register, first, last int) {
	pos, name := p.word("an attribute")
	isPort := f.kind == inputs || f.kind == outputs
	switch _, isTarget := targets[name]; {
	case name == "ARRAY":
		p.expect("(")
		if r.array = (&bank{file: f, first: first, last: last}); f.arrays == nil {
			f.arrays = map[int]*bank{}
		}
		id := p.number()
		if f.arrays[id] != nil && f.kind == temporaries {
			refuse(pos, "array %d is declared twice", id)
		}
		f.arrays[id] = r.array
		p.expect(")")
	case name == "STREAM":
		for p.expect("("); !p.accept(")"); p.accept(",") {
			p.number()
		}
	case r.semantic == "" && (f.kind == systemValues || isPort && slices.Contains(semantics, name)):
		r.semantic, r.builtin = name, builtins[p.module.Stage][f.name()+" "+name]
		if f.kind == systemValues && r.builtin == nil {
			refuse(pos, "system value %s is not supported in this stage", name)
		}
		if p.token == "[" {
			if index, _ := p.span(); index != 0 {
				r.semantic += strconv.Itoa(index)
			}
		}
	case f.kind == views && !isTarget && !slices.Contains(idleAttributes, name):
		refuse(pos, "%s textures are not supported", name)
	case f.kind != views && !slices.Contains(idleAttributes, name):
		refuse(pos, "%s cannot have the attribute %s", f.name(), name)
	}
}

var immediateTypes = map[string]ir.Elem{
	"FLT32": ir.F32, "FLT64": ir.F64, "INT32": ir.I32, "UINT32": ir.I32, "INT64": ir.I64, "UINT64": ir.I64,
}

func (p *parser) immediate(pos place) {
	f := &p.files[immediates]
	index := len(f.registers)
	if p.accept("[") {
		index = p.number()
		p.expect("]")
	}
	elem, ok := immediateTypes[p.token]
	if !ok {
		p.unexpected("FLT32, INT32, UINT32, FLT64, INT64 or UINT64")
	}
	typeName := p.next()
	p.expect("{")
	var r register
	for n := 0; n == 0 || p.accept(",") && p.token != "}"; n += elem.Size() / 4 {
		at := p.pos
		text := p.literal()
		bits, err := parseBits(text, elem)
		if n == channels {
			refuse(at, "an immediate has room for %d values of type %s", channels*4/elem.Size(), typeName)
		} else if err != nil {
			refuse(at, "%.40q is not a value of type %s", text, typeName)
		}
		for k := range elem.Size() / 4 {
			r.value[n+k] = uint32(bits >> (32 * k))
		}
	}
	p.expect("}")
	f.declare(pos, index, index, r)
}

// parseBits reads a number in upper case. In hexadecimal it gives the bits themselves, even of a float.
func parseBits(text string, elem ir.Elem) (ir.Bits, error) {
	digits, hex := strings.CutPrefix(text, "0X")
	switch {
	case hex:
		return strconv.ParseUint(digits, 16, elem.Bits())
	case strings.TrimLeft(text, "+-") == "NAN":
		if !elem.IsInt() {
			return elem.FromFloat(math.NaN()), nil
		}
	case !elem.IsInt():
		if !strings.HasSuffix(text, "INF") {
			text = strings.TrimSuffix(text, "F")
		}
		x, err := strconv.ParseFloat(text, elem.Bits())
		return elem.FromFloat(x), err
	case text[0] == '-':
		x, err := strconv.ParseInt(text, 10, elem.Bits())
		return ir.Bits(x) & elem.Ones(), err
	}
	return strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, elem.Bits())
}
