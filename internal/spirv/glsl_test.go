package spirv_test

import (
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/weftsimd/weft/internal/glsl/glsltest"
	"github.com/weftsimd/weft/internal/ir"
)

// plainAndOptimised runs a test on what the compiler makes of a shader, and on what spirv-opt makes of that.
func plainAndOptimised(t *testing.T, name, source string, test func(t *testing.T, module []byte)) {
	module := glsltest.Compile(t, name, source)
	t.Run("plain", func(t *testing.T) { test(t, module) })
	t.Run("optimised", func(t *testing.T) { test(t, glsltest.Optimise(t, module)) })
}

func TestCompiledShaders(t *testing.T) {
	for _, file := range txtar.Parse([]byte(readFile(t, "shaders.txt"))).Files {
		t.Run(file.Name, func(t *testing.T) {
			plainAndOptimised(t, file.Name, string(file.Data), scriptIn(string(file.Data)).run)
		})
	}
}

func TestOnlyLargeIndexedVariablesAreInMemory(t *testing.T) {
	const source = `#version 450
		in int k; out float result;
		const float table[6] = float[](2, 3, 5, 7, 11, 13);
		void bump(inout float x[9]) { x[8] += x[1]; }
		void main() {
			float constantIndexes[9], varyingIndex[7];
			mat3 small = mat3(k);
			constantIndexes[1] = table[k];
			for (int i = 0; i < k; i++) { bump(constantIndexes); small[i][k] += 1; varyingIndex[i] = i; }
			result = constantIndexes[8] + small[k][1] + varyingIndex[k / 2];
		}`
	plainAndOptimised(t, "test.vert", source, func(t *testing.T, module []byte) {
		f, bytes := verify(t, module), int64(0)
		for v := range f.All(f.Body...) {
			if f.Op(v) == ir.Local {
				bytes += f.At(v).Imm
			}
		}
		if bytes != 7*4 {
			t.Errorf("%d bytes are in memory, want only the 28 of varyingIndex", bytes)
		}
	})
}
