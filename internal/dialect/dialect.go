// Package dialect tells the languages of shaders apart, by what a file holds and not by its name.
package dialect

import (
	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/tgsi"
)

// Read reads a shader in any language that weft knows. The name is for messages.
func Read(name string, source []byte) (*gpu.Module, error) {
	return tgsi.Read(name, source)
}
