package spirv_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/glsl/glsltest"
	"github.com/weftsimd/weft/shader"
)

// BenchmarkScaling shows how the cost of compiling follows the size of a shader.
func BenchmarkScaling(b *testing.B) {
	const (
		head = "float f(float x, float y) { if (x > y) return y; return x * y + 1.; }\n" +
			"void mainImage(out vec4 colour, vec2 p) { p = abs(p) + 1.; float x = p.x, a[64]; vec4 c = p.xyxy;\n"
		step = "x = x * p.y + 3.;"
	)
	// A shader is so many of open, each with a number of its own for @, and then so many of close.
	for _, kind := range []struct {
		name, before, open, close, after string
		size                             int
	}{
		{name: "straight", open: step, size: 2000},
		{name: "live", open: step + "float v@ = x;", close: "x += v@;", size: 500},
		{name: "calls", open: "x = f(x, p.y);", size: 200},
		{name: "branches", open: "if (x < @.) x = sin(x); else " + step, size: 200},
		{name: "cases", before: "switch (int(x)) {", open: "case @: x = x * p.y + @.; break;", after: "}", size: 200},
		{name: "loops", open: "while (x < @.) " + step, size: 200},
		{name: "counted loops", open: "for (int i = 0; i < 9; i++) " + step, size: 200},
		{name: "exits", before: "for (;;) {", open: step + "if (x > @.) break;", after: "}", size: 200},
		{name: "returns", open: step + "if (x > @.) { colour = vec4(x); return; }", size: 200},
		{name: "nested branches", open: step + "if (x < @.) {", close: "} else " + step, size: 12},
		{name: "nested loops", open: "while (x < @.) {" + step, close: "}", size: 12},
		{name: "arrays", open: "x = a[int(x)] + p.y; a[int(x) + 1] = x;", size: 200},
		{name: "textures", open: "c = texture(iChannel0, c.xy + c.zw);", size: 100},
	} {
		for _, n := range []int{kind.size, 10 * kind.size} {
			b.Run(fmt.Sprint(kind.name, "/", n), func(b *testing.B) {
				var source strings.Builder
				source.WriteString(head + kind.before)
				for _, text := range []string{kind.open, kind.close} {
					for i := range n {
						source.WriteString(strings.ReplaceAll(text, "@", fmt.Sprint(i)) + "\n")
					}
				}
				module := glsltest.Compile(b, "test.glsl", source.String()+kind.after+"colour = c + x; }")
				b.ReportAllocs()
				for b.Loop() {
					s, err := shader.Compile("test.spv", module, nil)
					check(b, err)
					// A shader with a texture gets its code for the first frame.
					check(b, s.Render(b.Context(), image.NewRGBA(image.Rect(0, 0, 1, 1))))
				}
			})
		}
	}
}
