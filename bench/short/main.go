// Command short measures what a kernel costs on 1 to 64 elements, against its own Go loop.
//
//	go run -C bench ./short [-weft BINARY] [-suite DIR] [-only a,b] [-rounds N] [-v]
//
// It takes the kernels of a suite that have a single loop, and cuts their inputs short. The exit
// status is 1 if a kernel is slower than Go from 16 elements up, or over 5 ns behind it below that.
package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
)

var (
	weft   = flag.String("weft", "", "the weft `binary` to measure (default: build this checkout's)")
	suite  = flag.String("suite", "suite", "the `directory` of kernels")
	only   = flag.String("only", "", "comma-separated `kernels` to measure (default all)")
	rounds = flag.Int("rounds", 300, "time each length of each kernel `n` times")
	every  = flag.Bool("v", false, "print every length")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("short: ")
	flag.Parse()
	work, err := os.MkdirTemp("", "weft-short")
	if err == nil {
		err = measure(work)
		os.RemoveAll(work)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// measure builds the kernels into one program, in a module of its own, and runs that.
func measure(work string) error {
	home, err := os.Getwd()
	if err != nil {
		return err
	}
	if *weft == "" {
		*weft = filepath.Join(work, "weft")
		if err := run(filepath.Dir(home), "go", "build", "-buildvcs=false", "-o", *weft, "./cmd/weft"); err != nil {
			return err
		}
	}
	kernels, err := findKernels()
	if err != nil {
		return err
	}
	for _, k := range kernels {
		if err := os.CopyFS(filepath.Join(work, k.Name), os.DirFS(filepath.Join(*suite, k.Name))); err != nil {
			return err
		}
		if err := write(filepath.Join(work, k.Name, "entry.go"), entryFile, k); err != nil {
			return err
		}
	}
	if err := write(filepath.Join(work, "main.go"), mainFile, kernels); err != nil {
		return err
	}
	if err := write(filepath.Join(work, "go.work"), workFile, home); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(work, "go.mod"), []byte("module short\n\ngo 1.26.0\n"), 0o666); err != nil {
		return err
	}
	if err := run(work, *weft, "gen", "./..."); err != nil {
		return err
	}
	return run(work, "go", "run", "-trimpath", ".", fmt.Sprint("-rounds=", *rounds), fmt.Sprint("-v=", *every))
}

func run(dir, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, os.Stdout, os.Stderr
	cmd.Env = append(cmd.Environ(), "GOAMD64=v1", "GOWORK=")
	return cmd.Run()
}

// A kernel is one directory of a suite.
type kernel struct {
	Name, Package, Func, Generated string
	Args                           []string
}

// findKernels returns the chosen kernels that have one loop.
func findKernels() (kernels []kernel, err error) {
	paths, _ := filepath.Glob(filepath.Join(*suite, "*", "kernel.go"))
	for _, path := range paths {
		name := filepath.Base(filepath.Dir(path))
		if *only != "" && !slices.Contains(strings.Split(*only, ","), name) {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok || generatedName(fn) == "" || countLoops(fn) != 1 {
				continue
			}
			k := kernel{Name: name, Package: file.Name.Name, Func: fn.Name.Name, Generated: generatedName(fn)}
			for i := range fn.Type.Params.NumFields() {
				k.Args = append(k.Args, fmt.Sprint("arg", i))
			}
			kernels = append(kernels, k)
		}
	}
	if len(kernels) == 0 {
		return nil, fmt.Errorf("%s has no such kernel with a single loop", *suite)
	}
	return kernels, nil
}

func generatedName(fn *ast.FuncDecl) string {
	if fn.Doc != nil {
		for _, c := range fn.Doc.List {
			if words := strings.Fields(c.Text); len(words) > 1 && words[0] == "//weft:kernel" {
				return words[1]
			}
		}
	}
	return ""
}

func countLoops(fn *ast.FuncDecl) (n int) {
	for node := range ast.Preorder(fn) {
		switch node.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			n++
		}
	}
	return n
}

func write[T any](path, text string, data T) error {
	var out strings.Builder
	t := template.Must(template.New("").Funcs(template.FuncMap{"join": strings.Join}).Parse(text))
	if err := t.Execute(&out, data); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(out.String()), 0o666)
}

const workFile = `go 1.26.0

use (
	.
	{{printf "%q" .}}
)
`

const entryFile = `package {{.Package}}

import (
	"race/kit"
	"race/short/sprint"
)

func ShortEntry() sprint.Entry {
	{{$args := join .Args ", "}}{{$args}} := input(kit.Rand())
	return sprint.Entry{Name: {{printf "%q" .Name}}, Bind: func(n int, weft bool) func(int) {
		{{$args}} := {{$args}}
		sprint.Cut(n, &{{join .Args ", &"}})
		f := kit.Opaque({{.Func}})
		if weft {
			f = {{.Generated}}
		}
		return func(calls int) {
			for range calls {
				f({{$args}})
			}
		}
	}}
}
`

const mainFile = `package main

import (
	"race/short/sprint"
	{{range $i, $k := .}}
	k{{$i}} "short/{{.Name}}"{{end}}
)

func main() { sprint.Main({{range $i, $k := .}}k{{$i}}.ShortEntry(), {{end}}) }
`
