package spirv_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/spirv"
	"github.com/weftsimd/weft/shader"
)

func TestEitherByteOrder(t *testing.T) {
	tc := programs(t)[0]
	for word := range slices.Chunk(tc.module, 4) {
		slices.Reverse(word)
	}
	tc.script.run(t, tc.module)
}

// repeated joins n copies of a format, which is given each number and the next.
func repeated(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i, i+1)
	}
	return b.String()
}

func wantRefusal(t *testing.T, module []byte, want string) {
	t.Helper()
	_, err := spirv.Read("test.spv", module)
	_, refused := errors.AsType[diag.Refusals](err)
	if !refused || !strings.HasPrefix(err.Error(), "test.spv: ") || !strings.Contains(err.Error(), want) {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func TestRefusals(t *testing.T) {
	const (
		end     = "\nReturn; FunctionEnd\n"
		empty   = "\nBegin" + end
		yes     = "%yes = ConstantTrue %b\n"
		sampled = "; %s = TypeSampledImage %image\nUniformConstant %s %t\nBegin; %x = Load %s %t"
	)
	for _, c := range [][2]string{
		{"Capability Capability.Float16" + empty, "the capability Float16 is not supported"},
		{"Capability 77777" + empty, "the capability number 77777 is not supported"},
		{"Begin; %x = AtomicLoad %i %0 %0 %0" + end, "OpAtomicLoad is not supported"},
		{"%file = String \"a.frag\"\nBegin; Line %file 9 0; %x = std.InterpolateAtSample %f %0 %0" + end, `from line 9 of "a.frag": GLSL.std.450 InterpolateAtSample is not supported`},
		{"%set = ExtInstImport \"OpenCL.std\"\nBegin; %x = ExtInst %f %set 1" + end, "OpExtInst of the set OpenCL.std is not supported"},
		{"%x = SpecConstantOp %i Op.OpLoad %0" + empty, "OpSpecConstantOp OpLoad is not supported"},
		{"%short = TypeInt 16 0" + empty, "OpTypeInt of 16 bits is not supported"},
		{declare("StorageBuffer", "f", "data") + "Begin; %x = Load %f %data" + end, "data has the storage class StorageBuffer"},
		{"Decorate %in Decoration.BuiltIn BuiltIn.ViewIndex\nInput %i %in\nBegin; %x = Load %i %in" + end, "the built-in input ViewIndex is not supported"},
		{"%image = TypeImage %f Dim.3D 0 0 0 1 0" + sampled + end, "a texture of dimension 3D is not supported"},
		{"%image = TypeImage %u Dim.2D 0 0 0 1 0" + sampled + end, "an integer texture is not supported"},
		{"%image = TypeImage %f Dim.2D 0 0 0 1 0" + sampled + "; %at = Undef %f2; %y = ImageSampleImplicitLod %f4 %x %at ImageOperands.MinLod %0" + end, "the image operand MinLod is not supported"},
		{"Begin; Kill; FunctionEnd", "OpKill can only be in a fragment shader"},

		{"Begin; %x = IAdd %i %0" + end, "OpIAdd is malformed: it has too few operands"},
		{"Begin; %x = IAdd %i %0 %0 %0" + end, "it has too many operands"},
		{"Begin; %x = FAdd %f %0 %0" + end, "has the wrong type"},
		{"Begin; %x = IAdd %f %0 %0" + end, "its result cannot have this type"},
		{"Begin; %x = IAdd %0 %0 %0" + end, "is not a type that has been declared"},
		{"Begin; %x = IAdd %i %0 %nothing" + end, "is not defined"},
		{"Begin; %x = IAdd %i %x %0" + end, "has no value here"},
		{"Begin; %0 = IAdd %i %1 %1" + end, "which is zero or taken"},
		{"Begin; %v = Undef %i3; %x = IAdd %i2 %v %v" + end, "does not have 2 components"},
		{"Begin; %v = Undef %i3; %x = CompositeExtract %i %v 3" + end, "the index 3 selects nothing"},
		{"Private %f %v\nBegin; Store %v %0" + end, "its types do not agree"},
		{"PushConstant %i %v\nBegin; Store %v %0" + end, "it writes to something that can only be read"},
		{"%x = IAdd %i %0 %0" + empty, "it is outside any function"},
		{"Begin; Branch %start; FunctionEnd", "is not a block that can be branched to"},
		{"Begin; Branch %a; %a = Label; Branch %a; FunctionEnd", "the control flow is not structured"},
		{yes + "Begin; BranchConditional %yes %a %c; %a = Label; Branch %m; %c = Label; Branch %m; %m = Label" + end, "the control flow is not structured"},
		{"Begin; %x = FunctionCall %void %main" + end, "this call is recursive"},

		{"%n = Constant %i -1; %list = TypeArray %f %n" + empty, "a type is larger than the limit of 524288 words"},
		{"%t0 = TypeStruct %f\n" + repeated(300, "%%t%[2]d = TypeStruct %%t%[1]d") + empty, "types are nested more deeply than the limit of 256"},
		{"%n = Constant %i 20000; %list = TypeArray %i %n\nPrivate %list %v\nBegin; %k = Undef %i; %p = AccessChain %to.v %v %k" + end, "more than the limit of 16384 words"},
		{"%n = Constant %i 2000; %list = TypeArray %i %n\nOutput %list %v" + empty, "the outputs take more than the limit of 1024 words"},
		{yes + "Begin; Branch %a0\n" + repeated(300, "%%a%d = Label; BranchConditional %%yes %%a%d %%r%[1]d; %%r%[1]d = Label; Return") + "%a300 = Label" + end, "nested more deeply than the limit of 256"},
		{"Begin; %x = FunctionCall %void %g0" + end + repeated(60, "%%g%d = Function %%void 0 %%action; %%top%[1]d = Label; %%x%[1]d = FunctionCall %%void %%g%[2]d; %%y%[1]d = FunctionCall %%void %%g%[2]d"+end) +
			"%g60 = Function %void 0 %action; %l60 = Label" + end, "with its calls inlined, the shader passes a limit"},
	} {
		t.Run(c[1], func(t *testing.T) { wantRefusal(t, expand("Vertex", c[0]), c[1]) })
	}
	valid := expand("Fragment", empty)
	wantRefusal(t, expand("GLCompute", empty), "the stage GLCompute is not supported")
	wantRefusal(t, slices.Concat(valid[:4], []byte{0, 7, 1, 0}, valid[8:]), "SPIR-V version 1.7 is not supported")
	wantRefusal(t, slices.Concat(valid, []byte{0xff, 0xff, 1, 0}), "opcode number 65535 is not supported")
	wantRefusal(t, slices.Concat(valid, make([]byte, 4)), "its length is zero")
	wantRefusal(t, slices.Concat(valid, slices.Repeat([]byte{0, 0, 1, 0}, 1<<18)), "more instructions than the limit of 262144")
	wantRefusal(t, slices.Concat(valid, make([]byte, 8<<20)), "larger than the limit of 8 MiB")
	for n := 4; n < len(valid); n++ {
		wantRefusal(t, valid[:n], "truncated")
	}
}

// Whatever is read must compile, and run without touching other memory, which the interpreter checks.
func FuzzRead(f *testing.F) {
	for _, tc := range programs(f) {
		f.Add(tc.module)
	}
	examples, _ := filepath.Glob("../../examples/shaders/*.spv")
	for _, path := range examples {
		module, err := os.ReadFile(path)
		check(f, err)
		f.Add(module)
	}
	f.Fuzz(runSafely)
}

// FuzzEdits spends its time on modules that are nearly right. An edit gives one word a small value, or
// another word's, so ids stay ids and instructions keep their lengths.
func FuzzEdits(f *testing.F) {
	tests, skipped := slices.Concat(handwritten(f), slices.Repeat(programs(f), 16)), len(assemble(preamble))
	f.Add(uint16(0), []byte{})
	f.Add(uint16(len(tests)-1), []byte{9, 1, 2})
	f.Fuzz(func(t *testing.T, which uint16, edits []byte) {
		module := slices.Clone(tests[int(which)%len(tests)].module)
		word := func(n byte) []byte {
			return module[len(module)-4-4*(int(n)%((len(module)-skipped)/4)):][:4]
		}
		for ; len(edits) >= 3; edits = edits[3:] {
			if to := word(edits[0]); edits[1]%2 == 0 {
				copy(to, word(edits[2])[:2])
			} else {
				to[0] = edits[2]
			}
		}
		runSafely(t, module)
	})
}

func runSafely(t *testing.T, module []byte) {
	if _, err := spirv.Read("test.spv", module); err != nil {
		return
	}
	verify(t, module)
	spirv.Listing(module)
	for _, backend := range []shader.Backend{shader.Interpreter, shader.Auto} {
		s, err := shader.Compile("test.spv", module, &shader.Options{Backend: backend})
		check(t, err)
		setTextures(t, s, shader.Mipmap)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if s.Stage() == shader.Vertex {
			err = s.Run(ctx, 3, nil, nil)
		} else {
			err = s.Render(ctx, image.NewRGBA(image.Rect(0, 0, 5, 3)))
		}
		if err != nil && err != ctx.Err() {
			t.Fatal(err)
		}
	}
}
