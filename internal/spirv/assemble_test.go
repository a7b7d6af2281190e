package spirv_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/spirv"
)

// assemble makes a module from instructions on lines or between semicolons, "%id = Name operands".
// An operand is %id, "text", a number of 32 bits, or Kind.Member. A name has no Op, and one that
// starts with std. is from GLSL.std.450. Nothing is checked, so modules can be malformed.
func assemble(text string) []byte {
	ids := map[string]uint32{}
	var words []uint32
	operand := func(token string) []uint32 {
		kind, member, _ := strings.Cut(token, ".")
		if n, err := strconv.ParseInt(token, 0, 64); err == nil {
			return []uint32{uint32(n)}
		} else if x, err := strconv.ParseFloat(token, 32); err == nil {
			return []uint32{math.Float32bits(float32(x))}
		} else if n, ok := spirv.Number(kind, member); ok {
			return []uint32{n}
		} else if token[0] == '"' {
			padded := strings.Trim(token, `"`) + "\x00\x00\x00\x00"
			list := make([]uint32, len(padded)/4)
			for i := range list {
				list[i] = binary.LittleEndian.Uint32([]byte(padded[4*i:]))
			}
			return list
		} else if token[0] != '%' {
			panic("unknown operand " + token)
		}
		if ids[token] == 0 {
			ids[token] = uint32(len(ids) + 1)
		}
		return []uint32{ids[token]}
	}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "//")
		for statement := range strings.SplitSeq(line, ";") {
			if tokens := inBinaryOrder(strings.Fields(statement)); len(tokens) > 0 {
				first := len(words)
				for _, token := range tokens {
					words = append(words, operand(token)...)
				}
				words[first] |= uint32(len(words)-first) << 16
			}
		}
	}
	module, _ := binary.Append(nil, binary.LittleEndian, append([]uint32{0x07230203, 0x10600, 0, uint32(len(ids) + 1), 0}, words...))
	return module
}

func inBinaryOrder(tokens []string) []string {
	if len(tokens) == 0 {
		return nil
	} else if len(tokens) < 3 || tokens[1] != "=" {
		return append([]string{"Op.Op" + tokens[0]}, tokens[1:]...)
	}
	id, name, rest := tokens[0], tokens[2], tokens[3:]
	if standard, ok := strings.CutPrefix(name, "std."); ok {
		number, _ := spirv.Number("GLSL.std.450", standard)
		return append([]string{"Op.OpExtInst", rest[0], id, "%std", fmt.Sprint(number)}, rest[1:]...)
	}
	if strings.HasPrefix(name, "Type") || name == "Label" || name == "String" || name == "ExtInstImport" {
		return append([]string{"Op.Op" + name, id}, rest...)
	}
	return append([]string{"Op.Op" + name, rest[0], id}, rest[1:]...)
}

// preamble declares the scalars %f, %d, %i, %u, %l and %b, vectors such as %f3, matrices such as
// %f3x2, which has two columns, and the integers %0 to %9.
var preamble = func() string {
	text := `Capability Capability.Shader; %std = ExtInstImport "GLSL.std.450"; MemoryModel 0 1
		%void = TypeVoid; %action = TypeFunction %void
		%f = TypeFloat 32; %d = TypeFloat 64; %i = TypeInt 32 1; %u = TypeInt 32 0; %l = TypeInt 64 1; %b = TypeBool
	`
	for n := 2; n <= 4; n++ {
		for _, scalar := range "fdiulb" {
			text += fmt.Sprintf("%%%c%d = TypeVector %%%[1]c %[2]d\n", scalar, n)
		}
		for columns := 2; columns <= 4; columns++ {
			text += fmt.Sprintf("%%f%dx%d = TypeMatrix %%f%[1]d %[2]d\n", n, columns)
		}
	}
	for n := range 10 {
		text += fmt.Sprintf("%%%d = Constant %%i %[1]d\n", n)
	}
	return text
}()

// declare declares a variable, with a name.
func declare(class, typ, name string) string {
	return fmt.Sprintf("%%to.%[3]s = TypePointer StorageClass.%[1]s %%%[2]s; %%%[3]s = Variable %%to.%[3]s StorageClass.%[1]s; "+
		"Name %%%[3]s %[3]q\n", class, typ, name)
}

const begin = "%main = Function %void 0 %action; %start = Label\n"
