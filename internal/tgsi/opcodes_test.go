package tgsi_test

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/tgsi"
	"github.com/weftsimd/weft/shader"
)

//go:embed testdata/opcodes.txt
var opcodeCases string

type opcodeCase struct {
	line, opcode string
	sources      []vector
	want         vector
}

func parseOpcodeCases() (cases []opcodeCase) {
	operand := regexp.MustCompile(`\S*\[[^\]]*\]\S*`)
	for line := range strings.Lines(opcodeCases) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		c := opcodeCase{line: line, opcode: strings.Fields(line)[0]}
		for _, text := range operand.FindAllString(line, -1) {
			c.sources = append(c.sources, parseVector(text))
		}
		c.sources, c.want = c.sources[:len(c.sources)-1], c.sources[len(c.sources)-1]
		cases = append(cases, c)
	}
	return cases
}

// Inputs are computed on in vectors, constants in scalars, and immediates while compiling.
func TestOpcodes(t *testing.T) {
	onEachBackend(t, func(t *testing.T, backend shader.Backend) {
		for _, file := range []string{"IN", "CONST", "IMM"} {
			for cases := range slices.Chunk(parseOpcodeCases(), 100) {
				checkOpcodes(t, backend, file, cases)
			}
		}
	})
}

func checkOpcodes(t *testing.T, backend shader.Backend, file string, cases []opcodeCase) {
	var declarations, code strings.Builder
	var registers [][]uint32
	for i, c := range cases {
		fmt.Fprintf(&code, "%s OUT[%d]%s", c.opcode, i, c.want.suffix)
		for _, v := range c.sources {
			if w := v.words(); file == "IMM" {
				fmt.Fprintf(&declarations, "IMM UINT32 {%d, %d, %d, %d}\n", w[0], w[1], w[2], w[3])
			} else {
				fmt.Fprintf(&declarations, "DCL %s[%d]\n", file, len(registers))
			}
			fmt.Fprintf(&code, ", %s%s[%d]%s", v.prefix, file, len(registers), v.suffix)
			registers = append(registers, v.words())
		}
		code.WriteString("\n")
	}
	s := compile(t, backend, fmt.Sprintf("VERT\nDCL OUT[0..%d]\n%s%sEND", len(cases)-1, &declarations, &code))
	for i := 0; file == "CONST" && i < len(registers); i++ {
		w := registers[i]
		if err := s.SetBits(fmt.Sprintf("CONST[0][%d]", i), uint64(w[0]), uint64(w[1]), uint64(w[2]), uint64(w[3])); err != nil {
			t.Fatal(err)
		}
	}
	for i, got := range run(t, s, 1, registers[:len(s.Inputs())]...) {
		if wrong := cases[i].want.mismatch(got); wrong != "" {
			t.Errorf("%s, from %s: %s", cases[i].line, file, wrong)
		}
	}
}

func TestEveryOpcodeIsTested(t *testing.T) {
	texts := opcodeCases
	for _, p := range slices.Concat(vertexPrograms, fragmentPrograms) {
		texts += "\n" + p.code
	}
	words := strings.Fields(texts)
	for _, name := range tgsi.Opcodes {
		if !slices.Contains(words, name) {
			t.Errorf("no test has %s", name)
		}
	}
}
