// Package glsltest runs the outside tools that tests of GLSL and SPIR-V need.
package glsltest

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/weftsimd/weft/internal/glsl"
	"github.com/weftsimd/weft/internal/needed"
)

// Compile returns the module for a shader.
func Compile(t testing.TB, name, source string) []byte {
	t.Helper()
	needed.Tool(t, "glslangValidator")
	module, err := glsl.Compile(t.Context(), name, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// Optimise returns what spirv-opt -O makes of a module.
func Optimise(t testing.TB, module []byte) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), needed.Tool(t, "spirv-opt"), "-O", "-", "-o", "-")
	command.Stdin, command.Stderr = bytes.NewReader(module), &complaints
	optimised, err := command.Output()
	if err != nil {
		t.Fatalf("spirv-opt: %v: %s", err, &complaints)
	}
	return optimised
}
