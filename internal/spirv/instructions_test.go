package spirv_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/weftsimd/weft/internal/spirv"
)

// A test is a module that is written by hand, with a script that checks its values.
type test struct {
	name   string
	module []byte
	script script
}

var operandPattern = regexp.MustCompile(`(\w+)\[(.*?)\]|\S+`)

// oneInstruction makes a vertex shader from a line of testdata/instructions.txt.
func oneInstruction(line string) test {
	left, right, _ := strings.Cut(line, "->")
	name, left, _ := strings.Cut(left, " ")
	var ports, globals, loads, operands, stores string
	tc := test{name: strings.Join(strings.Fields(line), " ")}
	for i, m := range operandPattern.FindAllStringSubmatch(left, -1) {
		if m[1] == "" {
			operands += " " + m[0]
			continue
		}
		in := fmt.Sprint("in", i)
		ports, globals, operands = ports+" %"+in, globals+declare("Input", m[1], in), operands+" %x"+in
		loads += fmt.Sprintf("%%x%s = Load %%%s %%%[1]s\n", in, m[1])
		tc.script = append(tc.script, "in "+in+" "+m[2])
	}
	results := operandPattern.FindAllStringSubmatch(right, -1)
	typ := results[0][1]
	if len(results) == 2 {
		typ, globals = "pair", globals+fmt.Sprintf("%%pair = TypeStruct %%%s %%%s\n", typ, results[1][1])
	}
	for i, m := range results {
		out := "out"
		if len(results) == 2 {
			out = fmt.Sprint("out.member", i)
		}
		tc.script = append(tc.script, "out "+out+" "+m[2])
	}
	stores = fmt.Sprintf("%%result = %s %%%s %s; Store %%out %%result\n", name, typ, operands)
	tc.module = assemble(preamble + `EntryPoint ExecutionModel.Vertex %main "main" %out` + ports + "\n" +
		globals + declare("Output", typ, "out") + begin + loads + stores + "Return; FunctionEnd")
	return tc
}

var shorthand = regexp.MustCompile(`(?m)^(Input|Output|Private|Uniform|UniformConstant|PushConstant) %(\S+) %(\S+)`)

// expand completes a module, in which "Class %type %name" declares a variable and "Begin" starts main.
func expand(stage, text string) []byte {
	entry := "EntryPoint ExecutionModel." + stage + ` %main "main"`
	text = shorthand.ReplaceAllStringFunc(text, func(line string) string {
		m := shorthand.FindStringSubmatch(line)
		entry += " %" + m[3]
		return declare(m[1], m[2], m[3])
	})
	return assemble(preamble + entry + "\n" + strings.Replace(text, "Begin", begin, 1))
}

func programs(t testing.TB) (tests []test) {
	for _, file := range txtar.Parse([]byte(readFile(t, "programs.txt"))).Files {
		stage, _, _ := strings.Cut(file.Name, ":")
		tests = append(tests, test{file.Name, expand(stage, string(file.Data)), scriptIn(string(file.Data))})
	}
	return tests
}

func handwritten(t testing.TB) (tests []test) {
	for line := range strings.Lines(readFile(t, "instructions.txt")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			tests = append(tests, oneInstruction(line))
		}
	}
	return append(tests, programs(t)...)
}

func TestValues(t *testing.T) {
	for _, tc := range handwritten(t) {
		t.Run(tc.name, func(t *testing.T) { tc.script.run(t, tc.module) })
	}
}

func TestEveryInstructionHasItsValuesChecked(t *testing.T) {
	reached := map[string]bool{}
	for _, tc := range handwritten(t) {
		checks := slices.ContainsFunc(tc.script, func(line string) bool {
			return strings.Contains(line, "out ") || strings.Contains(line, "pixel ")
		})
		for _, name := range spirv.Uses(tc.module) {
			reached[name] = reached[name] || checks
		}
	}
	for _, name := range spirv.Supported() {
		if !reached[name] {
			t.Errorf("no test checks the values of %s", name)
		}
	}
}
