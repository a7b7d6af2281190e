// Package glsltest runs the outside tools that tests of GLSL and SPIR-V need.
package glsltest

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/weftsimd/weft/internal/glsl"
)

// Need returns the path of a tool. Without it, it skips the test, or fails it if CI is true.
func Need(t testing.TB, tool string) string {
	t.Helper()
	path, err := exec.LookPath(tool)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

// Compile returns the module for a shader.
func Compile(t testing.TB, name, source string) []byte {
	t.Helper()
	Need(t, "glslangValidator")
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
	command := exec.CommandContext(t.Context(), Need(t, "spirv-opt"), "-O", "-", "-o", "-")
	command.Stdin, command.Stderr = bytes.NewReader(module), &complaints
	optimised, err := command.Output()
	if err != nil {
		t.Fatalf("spirv-opt: %v: %s", err, &complaints)
	}
	return optimised
}
