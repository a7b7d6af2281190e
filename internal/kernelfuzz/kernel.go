package kernelfuzz

import (
	"fmt"
	"go/format"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/kernelfuzz/driver"
)

// A kernel is a function for weft to compile. Its parameters, variables and
// helpers are printed only while the body mentions them, so they shrink with it.
type kernel struct {
	seed    uint64
	body    *node
	result  *node // what it returns when the loop runs to its end, if anything
	params  []*param
	carried []carried
	helpers []helper // each may call those before it
	length  int      // of the array that the loop ranges over, if it does
}

type param struct {
	driver.Param
	typ string
}

// A carried variable lives across iterations and is returned.
type carried struct {
	name  string
	typ   *typ
	start string // empty for a parameter
}

type helper struct {
	name string
	decl *node
}

// A program is a kernel as text, under a number that is unique in its package.
type program struct {
	kernel *kernel
	number int
	decls  string
	params []driver.Param
}

func (k *kernel) print(number int) *program {
	p := &program{kernel: k, number: number}
	body := k.body.String()
	var prologue string
	var resultTypes, extras []string
	last := "return @"
	if k.result != nil {
		resultTypes, extras = []string{k.result.typ.name}, []string{""}
		last = "return " + k.result.String() + "@"
	}
	for _, c := range k.carried {
		if mentions(body, c.name) {
			resultTypes, extras = append(resultTypes, c.typ.name), append(extras, c.name)
			if c.start != "" {
				prologue += c.name + " := " + c.start + "\n"
			}
		}
	}
	if len(resultTypes) > 0 {
		body += last + "\n"
	}
	var params []string
	for _, param := range k.params {
		if mentions(body, param.Name) {
			params = append(params, param.Name+" "+param.typ)
			p.params = append(p.params, param.Param)
		}
	}
	text := fmt.Sprintf("//weft:kernel Kernel#\nfunc kernel#(%s) (%s) {\n%s%s}\n",
		strings.Join(params, ", "), strings.Join(resultTypes, ", "), prologue, body)
	for _, h := range slices.Backward(k.helpers) {
		if mentions(text, h.name) {
			text += "\n" + h.decl.String() + "\n"
		}
	}
	p.decls = strings.NewReplacer("@", strings.Join(extras, ", "), "#", strconv.Itoa(number)).Replace(text)
	return p
}

// file returns the program as a file that relies on libraryFile.
func (p *program) file() string { return goFile(p.kernel.seed, p.decls) }

// standalone returns file with what it needs of the library appended, so that lines keep their numbers.
func (p *program) standalone() string {
	text := p.decls
	for missing := slices.Clone(library); ; {
		i := slices.IndexFunc(missing, func(d definition) bool { return mentions(text, d.name) })
		if i < 0 {
			return goFile(p.kernel.seed, text)
		}
		text += "\n" + missing[i].text + "\n"
		missing = slices.Delete(missing, i, i+1)
	}
}

func libraryFile() string {
	text := "package kernels\n"
	for _, d := range library {
		text += "\n" + d.text + "\n"
	}
	return gofmt(text)
}

func goFile(seed uint64, decls string) string {
	text := fmt.Sprintf("// From seed %d.\npackage kernels\n\n", seed)
	for _, pkg := range []struct{ name, path string }{{"binary", "encoding/binary"}, {"math", "math"}, {"bits", "math/bits"}} {
		if mentions(decls, pkg.name) {
			text += fmt.Sprintf("import %q\n", pkg.path)
		}
	}
	return gofmt(text + "\n" + decls)
}

func gofmt(text string) string {
	formatted, err := format.Source([]byte(text))
	if err != nil {
		panic(fmt.Sprintf("kernelfuzz: printed bad Go: %v\n%s", err, text))
	}
	return string(formatted)
}
