package repository

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/needed"
)

// A page is a Markdown file, named from the root.
type page struct{ name, text string }

func pages(t *testing.T) (all []page) {
	for _, pattern := range []string{"README.md", "docs/*.md", "*/README.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			name, _ := filepath.Rel(root, path)
			all = append(all, page{name, strings.ReplaceAll(shell{T: t, dir: root}.read(name), "\r\n", "\n")})
		}
	}
	return all
}

func (p page) find(pattern string) (found []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.text, -1) {
		found = append(found, strings.Join(m[1:], ""))
	}
	return found
}

// blocks returns the fenced code that is in a language.
func (p page) blocks(language string) (blocks []string) {
	for _, block := range p.find("(?ms)^```(.*?)^```$") {
		if code, ok := strings.CutPrefix(block, language+"\n"); ok {
			blocks = append(blocks, code)
		}
	}
	return blocks
}

// commands returns the arguments of each command of a program, whether quoted in the text or on a line of its own.
func (p page) commands(program string) (commands [][]string) {
	for _, line := range p.find("(?m)`" + program + " ([^`]+)`|^(?:    )?" + program + " ([^#\n]+)") {
		var args []string
		for _, arg := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(strings.ReplaceAll(line, `\|`, "|"), -1) {
			args = append(args, strings.Trim(arg, "'"))
		}
		commands = append(commands, args)
	}
	return commands
}

// anchors returns the names by which links know the headings.
func (p page) anchors() (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range p.find(`(?m)^#+ (.*)`) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return anchors
}

func TestLinks(t *testing.T) {
	code := regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	for _, p := range pages(t) {
		for _, link := range (page{text: code.ReplaceAllString(p.text, "")}).find(`\]\(([^):\s]+)\)`) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(p.name), file)
			if file == "" {
				target = p.name
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil {
				t.Errorf("%s links to %s, which is missing", p.name, link)
			} else if anchor != "" && !slices.Contains(page{text: shell{T: t, dir: root}.read(target)}.anchors(), anchor) {
				t.Errorf("%s links to %s, but there is no such heading", p.name, link)
			}
		}
	}
}

// TestGoCommands checks that the packages, tests and flags in the docs' go commands exist. Running
// them all would take hours.
func TestGoCommands(t *testing.T) {
	goFlags := strings.Fields("C bench benchtime benchmem count cpu fuzz fuzztime race run short tags timeout v")
	for _, p := range pages(t) {
		for _, args := range p.commands("go") {
			if args[0] != "test" && args[0] != "run" {
				continue
			}
			source, found := sourceOf(t, args)
			if !found {
				t.Errorf("%s: go %v: no such package", p.name, args)
				continue
			}
			for i, arg := range args {
				name, isFlag := strings.CutPrefix(arg, "-")
				name, _, _ = strings.Cut(name, "=")
				kind := map[string]string{"run": "Test", "bench": "Benchmark", "fuzz": "Fuzz"}[name]
				switch {
				case !isFlag:
				case !slices.Contains(goFlags, name) && !strings.Contains(source, `"`+name+`"`):
					t.Errorf("%s: go %v: there is no flag %s", p.name, args, arg)
				case kind != "" && args[0] == "test" && args[i+1] != "NONE":
					top, _, _ := strings.Cut(args[i+1], "/")
					if !slices.ContainsFunc(page{text: source}.find(`(?m)^func (`+kind+`\w*)`), regexp.MustCompile(top).MatchString) {
						t.Errorf("%s: go %v: no %s matches %s", p.name, args, kind, top)
					}
				}
			}
		}
	}
}

// sourceOf returns all the Go in the packages of a go command, and whether each has any.
func sourceOf(t *testing.T, args []string) (source string, found bool) {
	dir := root
	if i := slices.Index(args, "-C"); i >= 0 {
		dir = filepath.Join(root, args[i+1])
	}
	for i, arg := range args {
		if strings.HasPrefix(arg, "../") { // from a directory of the page's choosing
			arg = "./" + strings.TrimLeft(arg, "./")
		}
		if arg != "." && !strings.HasPrefix(arg, "./") || args[i-1] == "-bench" {
			continue
		}
		paths, _ := filepath.Glob(filepath.Join(dir, strings.Replace(arg, "...", "*", 1), "*.go"))
		if len(paths) == 0 {
			return "", false
		}
		for _, path := range paths {
			source += shell{T: t}.read(path)
		}
		if args[0] == "run" {
			break
		}
	}
	return source, true
}

// fragmentFile gives a fragment of Go what the text around it assumes, and runs it.
const fragmentFile = `package pkg

import (
	"context"
	"image"
	"os"
	"testing"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/shader"
)

func Test%d(t *testing.T) {
	ctx, data := context.Background(), []float32{1, 16, 81}
	module, _ := os.ReadFile("../module.spv")
	_, _, _, _, _, _ = ctx, data, module, image.Rect, weft.Fast, shader.Compile
	if err := func() error {
%s
		return err
	}(); err != nil {
		t.Fatal(err)
	}
}
`

const dotFile = `package pkg

//weft:kernel Dot fast
func dot(x, y []float32) (sum float32) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}
`

// TestCode puts the docs' Go and shaders in a module, runs the docs' weft commands there, and then tests the module.
func TestCode(t *testing.T) {
	s := shell{t, t.TempDir(), []string{"GOFLAGS=-buildvcs=false", "GOPROXY=off"}}
	weft := filepath.Join(t.TempDir(), "weft.exe")
	s.in(root).run("go", "build", "-o", weft, "./cmd/weft")
	// With weft's own requirements, the go command needs no module that building weft has not fetched.
	_, requirements, _ := strings.Cut(s.in(root).read("go.mod"), "\n")
	s.write("go.mod", fmt.Sprintf("module example.com/docs\n%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, root))
	s.write("go.sum", s.in(root).read("go.sum"))
	s.write("dot.go", dotFile)
	s.write("pkg/dot.go", dotFile)
	s.write("module.spv", s.in(root).read("examples/shaders/lake.spv"))
	var commands [][]string
	var n int
	for _, p := range pages(t) {
		for _, code := range p.blocks("go") {
			switch n++; {
			case strings.Contains(code, "//weft:kernel"):
				s.write(fmt.Sprintf("pkg/block%d.go", n), "package pkg\n\n"+code)
			case strings.HasPrefix(code, "func "):
				s.write(fmt.Sprintf("pkg/block%d_test.go", n), "package pkg\n\n"+code)
			default:
				s.write(fmt.Sprintf("pkg/block%d_test.go", n), fmt.Sprintf(fragmentFile, n, code))
			}
		}
		for i, name := range p.find("Save this as `(.*)`") {
			s.write(name, p.blocks("glsl")[i])
		}
		commands = slices.Concat(commands, p.commands("weft"), p.commands(`go run \./cmd/weft`))
	}
	placeholder := regexp.MustCompile(`\[|\b[A-Z]{3,}\b`)
	for _, args := range commands {
		switch line := strings.Join(args, " "); {
		case !slices.Contains([]string{"gen", "explain", "render", "help", "version"}, args[0]): // prose, or a long measurement
		case line == "render" || placeholder.MatchString(line): // it needs the reader's own files
			s.run(weft, "help", args[0])
		default:
			t.Run(line, func(t *testing.T) { shell{t, s.dir, s.env}.runFromDocs(weft, args) })
		}
	}
	s.run(weft, "gen", "-test", "./pkg")
	s.run("go", "test", "./pkg")
}

// runFromDocs runs a weft command, with small pictures, and wants the file that it names as its output.
func (s shell) runFromDocs(weft string, args []string) {
	for i, arg := range args {
		if strings.HasSuffix(arg, ".glsl") {
			needed.Tool(s, "glslangValidator", "glslc")
		}
		if strings.HasPrefix(arg, "examples/") {
			args[i] = filepath.Join(root, arg)
		}
	}
	switch redirect := slices.Index(args, ">"); {
	case redirect >= 0:
		args = args[:redirect]
	case args[0] == "render":
		args = append(args, "-size", "16x8")
	case slices.Contains(args, "-check"):
		s.run(weft, "gen")
	}
	printed := s.run(weft, args...)
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-o" || arg == "-html" }); i >= 0 {
		printed = s.read(args[i+1])
	}
	if printed == "" && args[0] != "gen" {
		s.Error("it gives nothing")
	}
}
