package spirv

import (
	"fmt"
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
)

// Listing returns a line for each instruction of a module that Read accepts.
func Listing(source []byte) string {
	p := parse("", source)
	var b strings.Builder
	id := func(in *instruction) string {
		if name := p.names[target{in.id, whole}]; name != "" {
			return fmt.Sprintf("%%%d:%s", in.id, gpu.Quotable(name[:min(len(name), 20)]))
		}
		return fmt.Sprintf("%%%d", in.id)
	}
	for _, in := range p.instructions {
		if in.id != 0 {
			b.WriteString(id(in) + " = ")
		}
		b.WriteString(in.name)
		for _, operand := range in.operands {
			b.WriteString(" " + id(operand))
		}
		for i := 0; in.note == nil && in.role != ignored && i < len(in.literals); i++ {
			fmt.Fprintf(&b, " %#x", in.literals[i])
		}
		b.WriteString("\n")
	}
	return b.String()
}
