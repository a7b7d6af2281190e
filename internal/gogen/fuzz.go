package gogen

import (
	_ "embed"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
)

//go:embed harness/harness.go
var harness string

var (
	harnessImports = map[string]string{
		"fmt": "fmt", "math": "math", "rand": "math/rand", "reflect": "reflect",
		"runtime": "runtime", "strings": "strings", "testing": "testing", "time": "time", "unsafe": "unsafe",
	}
	harnessName = regexp.MustCompile(`\bweftFuzz\w*|\b[a-z]+\.[A-Z]`)
)

// fuzzTests returns the file that compares each kernel with its plain function.
func (o *output) fuzzTests() *goFile {
	f := o.newGoFile(o.Builds)
	for _, k := range o.Kernels {
		name, prefix := k.Name, ""
		if k.Decl.Recv != nil {
			recv := ast.Unparen(k.Decl.Recv.List[0].Type)
			name, prefix = strings.TrimLeft(types.ExprString(recv), "*")+name, "("+types.ExprString(recv)+")."
		}
		first, size := utf8.DecodeRuneInString(name)
		t := f.names.own("f")
		f.printf("\nfunc %s(%s *%s.F) {\n%s{name: %q, plain: %s, generated: %s%s}.run(%[2]s)\n}\n",
			f.names.fresh(o.marked("FuzzWeft"+string(unicode.ToUpper(first))+name[size:])), t, f.imported("testing", "testing"),
			f.names.own("weftFuzz"), name, prefix+k.Decl.Name.Name, prefix+k.Name, latitude(k))
	}
	return f
}

// harness prints the code that the fuzz tests of a directory share.
func (f *goFile) harness() {
	_, code, _ := strings.Cut(strings.ReplaceAll(harness, "\r\n", "\n"), "\n)\n")
	f.body.WriteString(harnessName.ReplaceAllStringFunc(f.verbatim(code), func(match string) string {
		name, member, qualified := strings.Cut(match, ".")
		if !qualified {
			return f.names.own(name)
		} else if path, ok := harnessImports[name]; ok {
			return f.imported(path, name) + "." + member
		}
		return match
	}))
}

// latitude returns the fields of the harness that say where the contract lets k differ from Go.
func latitude(k *gofront.Kernel) (fields string) {
	has := func(match func(*ir.Instr) bool) bool {
		for _, u := range k.Units {
			for v := range u.Func.All(u.Func.Body...) {
				if match(u.Func.At(v)) {
					return true
				}
			}
		}
		return false
	}
	if slices.ContainsFunc(k.Units, func(u *gofront.Unit) bool { return roundingOf(u.Func) == inexact }) {
		fields += ", inexact: true"
	} else if has(func(in *ir.Instr) bool { return in.Op == ir.FMul }) {
		fields += ", multiplies: true"
	}
	if has(func(in *ir.Instr) bool { return in.Op == ir.FToI || in.Op == ir.Bitcast }) {
		fields += ", converts: true"
	}
	if has(func(in *ir.Instr) bool { return in.Flags&ir.Independent != 0 }) {
		fields += ", independent: true"
	}
	return fields
}
