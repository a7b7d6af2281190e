package repository

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

var addNames = flag.Bool("add", false, "add new exported names to testdata/api.txt")

// TestReleasedNames holds the public packages to testdata/api.txt. Users' programs rely on each
// line of that, so one may be added, but never changed or taken out.
func TestReleasedNames(t *testing.T) {
	const list = "testdata/api.txt"
	s := shell{T: t, dir: "."}
	exports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(s.run("go", "list", "-export", "-f", "{{.Export}}", path))
	})
	var got []string
	for _, path := range []string{module, module + "/shader"} {
		p, err := exports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, exported(p)...)
	}
	released := strings.FieldsFunc(s.read(list), func(r rune) bool { return r == '\r' || r == '\n' })
	for _, line := range released {
		if !slices.Contains(got, line) {
			t.Errorf("released, but now changed or gone: %s", line)
		}
	}
	if *addNames && !t.Failed() {
		s.write(list, strings.Join(got, "\n")+"\n")
		return
	}
	for _, line := range got {
		if !slices.Contains(released, line) {
			t.Errorf("not in %s; if it is meant to stay for ever, use -add: %s", list, line)
		}
	}
}

// exported describes each name of p that users can reach, on a line of its own.
func exported(p *types.Package) (lines []string) {
	spell := func(typ types.Type) string { return types.TypeString(typ, types.RelativeTo(p)) }
	add := func(obj types.Object, owner, what string) {
		if obj.Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s%s %s", p.Name(), owner, obj.Name(), what))
		}
	}
	for _, name := range p.Scope().Names() {
		switch obj := p.Scope().Lookup(name).(type) {
		case *types.Const:
			add(obj, "", fmt.Sprintf("const %s = %v", spell(obj.Type()), obj.Val()))
		case *types.TypeName:
			named, isNamed := obj.Type().(*types.Named)
			if !isNamed || !obj.Exported() {
				add(obj, "", types.ObjectString(obj, types.RelativeTo(p)))
				continue
			}
			switch u := named.Underlying().(type) {
			case *types.Struct:
				add(obj, "", "type "+spell(named)+" struct")
				for field := range u.Fields() {
					add(field, name+".", spell(field.Type()))
				}
			case *types.Interface:
				add(obj, "", "type "+spell(named)+" interface")
				for embedded := range u.EmbeddedTypes() {
					add(obj, "", "embeds "+spell(embedded))
				}
			default:
				add(obj, "", "type "+spell(named)+" "+spell(u))
			}
			for method := range named.Methods() {
				add(method, name+".", "("+spell(method.Signature().Recv().Type())+") "+spell(method.Type()))
			}
		default:
			add(obj, "", spell(obj.Type()))
		}
	}
	slices.Sort(lines)
	return lines
}
