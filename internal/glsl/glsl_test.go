package glsl_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/glsl"
	"github.com/weftsimd/weft/internal/needed"
	"github.com/weftsimd/weft/internal/spirv"
)

func TestIs(t *testing.T) {
	for text, want := range map[string]bool{
		"#  version 330": true, "void\nmain(void){}": true, "#define mainImage(c,p) c=p.xyxy": true,
		"// void main()": false, "/* a\nmainImage */": false, "package main": false, "": false,
	} {
		if glsl.Is(text) != want {
			t.Errorf("Is(%q) is not %v", text, want)
		}
	}
}

// withEachCompiler runs a test with only one compiler on PATH.
func withEachCompiler(t *testing.T, test func(t *testing.T)) {
	if runtime.GOOS == "windows" {
		t.Skip("links need privileges")
	}
	for _, name := range []string{"glslangValidator", "glslc"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.Symlink(needed.Tool(t, name), filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", dir)
			test(t)
		})
	}
}

func TestErrorsAreAtTheUsersLines(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "common.h"), []byte("\nfloat x = y;\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	name := filepath.Join(dir, "mé: 1.glsl")
	withEachCompiler(t, func(t *testing.T) {
		for source, want := range map[string]string{
			"\ufeff// one\r\nvoid mainImage(out vec4 c, vec2 p) {\r\n\tc = q;\r\n}": name + ":3:1: 'q' : undeclared identifier",
			"/* one\n*/ #version 300 es /* two\n*/\nvoid main() { f(); }":           name + ":4:1: 'f' : no matching overloaded function",
			"void mainImage(out vec4 c) {}":                                         name + ": 'mainImage' : no matching",
			"#version 450\n#include \"common.h\"\nvoid main() {}":                   "common.h:2:1: 'y' : undeclared identifier",
			"uniform samplerCube s;\nvoid main() {\ngl_FragColor = texture(s, vec3(1));}": name +
				":3:1: a texture of dimension Cube is not supported",
		} {
			module, err := glsl.Compile(t.Context(), name, []byte(source))
			if err == nil {
				_, err = spirv.Read(name, module)
			}
			if err == nil || !strings.Contains(strings.Split(err.Error(), "\n")[0], want) {
				t.Errorf("%q\ngives %v\nwant  %s", source, err, want)
			}
		}
	})
}

func TestDialectsOfGLSL(t *testing.T) {
	withEachCompiler(t, func(t *testing.T) {
		for _, c := range []struct {
			source, uniform string
			lowerLeft       bool
		}{
			{"uniform float iTime;\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(iTime) + iMouse; } // void main()",
				"iChannelResolution", true},
			{"uniform B { float x; float iTime; };\nvoid mainImage(out vec4 c, vec2 p) { vec4 buffer = vec4(iTime); c = buffer; }",
				"B.iTime", true},
			{"void mainImage(out vec4 c, vec2 p) { c = vec4(dFdxFine(p), mix(ivec2(1), ivec2(p), bvec2(p))); }", "iTime", true},
			{"#version 450\nlayout(push_constant) uniform P { vec4 x; } p; out vec4 c; void main() { c = p.x; }", "p.x", false},
		} {
			module, err := glsl.Compile(t.Context(), "test", []byte(c.source))
			if err != nil {
				t.Fatal(err)
			}
			m, err := spirv.Read("test", module)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := m.FindUniform(c.uniform); err != nil || m.LowerLeft != c.lowerLeft {
				t.Errorf("%q: %v, and LowerLeft is %v", c.source, err, m.LowerLeft)
			}
		}
	})
}

func TestCancelling(t *testing.T) {
	needed.Tool(t, "glslangValidator")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := glsl.Compile(ctx, "test", []byte("void main() {}")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNoCompiler(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := glsl.Compile(t.Context(), "test", []byte("void main() {}"))
	if err == nil || !strings.Contains(err.Error(), "install glslang-tools") {
		t.Errorf("got %v", err)
	}
}
