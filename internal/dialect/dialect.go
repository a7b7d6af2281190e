// Package dialect tells the languages of shaders apart, by what a file holds before its name.
package dialect

import (
	"path/filepath"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/glsl"
	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/spirv"
	"github.com/weftsimd/weft/internal/tgsi"
)

// A Language is what a shader is written in.
type Language uint8

// The languages.
const (
	Unknown Language = iota
	TGSI
	SPIRV
	GLSL
)

var extensions = map[string]Language{".tgsi": TGSI, ".spv": SPIRV, ".glsl": GLSL, ".frag": GLSL, ".vert": GLSL}

// Suggested returns the language that a file's name suggests.
func Suggested(name string) Language { return extensions[strings.ToLower(filepath.Ext(name))] }

// Of returns the language of a shader. The name only decides which reader says what is wrong.
func Of(name string, source []byte) Language {
	if spirv.Is(source) {
		return SPIRV
	}
	const head = 64 // most TGSI is known by so much, which saves copying it all
	if tgsi.Is(gpu.Text(source[:min(len(source), head)]) + "_") {
		return TGSI
	}
	switch text := gpu.Text(source[:min(len(source), gpu.MaxSource)]); {
	case tgsi.Is(text):
		return TGSI
	case glsl.Is(text):
		return GLSL
	}
	return Suggested(name)
}

// Read reads SPIR-V or TGSI. The name is for messages.
func Read(name string, source []byte) (*gpu.Module, error) {
	switch Of(name, source) {
	case SPIRV:
		return spirv.Read(name, source)
	case TGSI:
		return tgsi.Read(name, source)
	case GLSL:
		return nil, diag.Refusals{{What: name + ": this is GLSL", Fix: "translate it with shader.FromGLSL first"}}
	}
	return nil, diag.Refusals{{
		What: name + ": this is not a shader",
		Why:  "SPIR-V starts with its magic number, TGSI starts with FRAG or VERT, and GLSL has main or mainImage",
	}}
}
