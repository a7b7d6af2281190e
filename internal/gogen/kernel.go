package gogen

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/mach"
)

// A kernelPrinter copies a kernel's source, with a call in place of each unit.
type kernelPrinter struct {
	*goFile
	k    *gofront.Kernel
	arch *architecture // nil for the fallback
}

// kernel prints the function to generate for k.
func (f *goFile) kernel(k *gofront.Kernel, arch *architecture) {
	p := &kernelPrinter{f, k, arch}
	f.needed = map[string]bool{}
	p.function() // to learn which names are needed
	f.printf("\n%s%s", p.doc(), p.function())
}

// doc adapts the plain function's doc comment, which is where its author describes the kernel.
func (p *kernelPrinter) doc() string {
	plain := p.k.Decl.Name.Name
	text := fmt.Sprintf("%s is %s, with its marked loops run in SIMD lanes where the CPU allows.", p.k.Name, plain)
	if rest, ok := strings.CutPrefix(p.k.Decl.Doc.Text(), plain+" "); ok {
		text = p.k.Name + " " + rest + "\n" + text
	}
	var doc strings.Builder
	for line := range strings.Lines(text) {
		doc.WriteString("// " + line)
	}
	return strings.ReplaceAll(doc.String(), "// \t", "//\t") + "\n"
}

func (p *kernelPrinter) function() string {
	d := p.k.Decl
	signature, call := p.signature()
	if d.Type.Results.NumFields() > 0 {
		call = "return " + call
	}
	if p.arch == nil {
		return fmt.Sprintf("%s {\n%s\n}\n", signature, call)
	}
	if d.Type.Results.NumFields() == 0 {
		call += "\nreturn"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s {\nif !%s {\n%s\n}", signature, p.gate(p.arch.tiers[len(p.arch.tiers)-1]), call)
	from := d.Body.Lbrace + 1
	resume := func(to token.Pos) {
		for from < to && strings.ContainsRune(" \t\r\n;", rune(p.k.Text[p.offset(from)])) {
			from++
		}
		if from < to {
			text.WriteString("\n" + strings.TrimRight(p.copy(from, to), " \t\r\n"))
		}
	}
	for _, u := range p.k.Units {
		resume(p.start(u))
		if u.Label != nil && p.isGotoTarget(u.Label) {
			text.WriteString("\n" + u.Label.Label.Name + ":")
		}
		text.WriteString("\n" + p.loop(u))
		from = u.Loop.End()
	}
	resume(d.Body.Rbrace)
	return text.String() + "\n}\n"
}

// start returns where the text that a call replaces begins: at the unit's label, or the marks above it.
func (p *kernelPrinter) start(u *gofront.Unit) token.Pos {
	pos := u.Loop.Pos()
	if u.Label != nil {
		pos = u.Label.Pos()
	}
	for {
		before := bytes.TrimRight(p.k.Text[:p.offset(pos)], " \t\r\n")
		line := string(before[bytes.LastIndexByte(before, '\n')+1:])
		if !strings.HasPrefix(strings.TrimSpace(line), "//weft:") || strings.Contains(line, "*/") || strings.Contains(line, "`") {
			return pos
		}
		pos -= token.Pos(p.offset(pos) - len(before) + len(line))
	}
}

func (p *kernelPrinter) isGotoTarget(label *ast.LabeledStmt) bool {
	for n := range ast.Preorder(p.k.Decl.Body) {
		if s, ok := n.(*ast.BranchStmt); ok && s.Tok == token.GOTO && p.Info.Uses[s.Label] == p.Info.Defs[label.Label] {
			return true
		}
	}
	return false
}

// place returns where pos is, for a comment. Line directives would give stack traces the plain
// function's lines, but no directory, since a full path differs from host to host.
func (p *kernelPrinter) place(pos token.Pos) string {
	at := p.Position(pos)
	return mach.Comment(fmt.Sprintf("%s:%d", filepath.Base(at.File), at.Line))
}

// signature returns the generated function's, in which every parameter has a name, and the call
// that passes them on to the plain function.
func (p *kernelPrinter) signature() (signature, call string) {
	d := p.k.Decl
	edits := []edit{{d.Name.Pos(), d.Name.End(), p.k.Name}}
	var args []string
	unnamed := func() string { return p.names.own("arg" + strconv.Itoa(len(args))) }
	for _, list := range []*ast.FieldList{d.Recv, d.Type.Params} {
		for _, field := range cmp.Or(list, new(ast.FieldList)).List {
			if field.Names == nil {
				edits, args = append(edits, edit{field.Pos(), field.Pos(), unnamed() + " "}), append(args, unnamed())
			}
			for _, id := range field.Names {
				name := p.local(p.Info.Defs[id])
				if id.Name == "_" {
					name = unnamed()
					edits = append(edits, edit{id.Pos(), id.End(), name})
				}
				args = append(args, name)
			}
			if _, variadic := field.Type.(*ast.Ellipsis); variadic {
				args[len(args)-1] += "..."
			}
		}
	}
	if d.Recv != nil {
		call, args = args[0]+"."+d.Name.Name, args[1:]
	} else {
		call = p.global(p.Info.Defs[d.Name])
	}
	return p.copy(d.Pos(), d.Type.End(), edits...), call + "(" + strings.Join(args, ", ") + ")"
}

// local returns the name here of something that the kernel declares.
func (p *kernelPrinter) local(obj types.Object) string {
	if _, isType := obj.(*types.TypeName); isType {
		return obj.Name()
	}
	return p.localName(obj.Name())
}

func (p *kernelPrinter) localName(name string) string {
	if p.needed[name] && name != "_" {
		return p.names.of("local "+name, name)
	}
	return name
}

// An edit replaces the source from one position up to another.
type edit struct {
	from, to token.Pos
	text     string
}

func (p *kernelPrinter) offset(pos token.Pos) int { return p.Fset.File(pos).Offset(pos) }

// copy returns a part of the kernel's source, with the edits made and its names fit for this file.
func (p *kernelPrinter) copy(from, to token.Pos, edits ...edit) string {
	ast.Inspect(p.k.Decl, func(n ast.Node) bool {
		if n == nil || n.End() <= from || to <= n.Pos() {
			return false
		}
		text := p.respell(n)
		if text != "" {
			edits = append(edits, edit{n.Pos(), n.End(), text})
		}
		return text == ""
	})
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var text strings.Builder
	for _, e := range append(edits, edit{to, to, ""}) {
		text.Write(p.k.Text[p.offset(from):p.offset(e.from)])
		text.WriteString(e.text)
		from = e.to
	}
	return text.String()
}

// respell returns how to write n here if it is a name from another package, or a local that is renamed.
func (p *kernelPrinter) respell(n ast.Node) string {
	if dot, ok := n.(*ast.SelectorExpr); ok {
		id, _ := dot.X.(*ast.Ident)
		if name, ok := p.Info.Uses[id].(*types.PkgName); ok {
			return p.imported(name.Imported().Path(), name.Imported().Name()) + "." + dot.Sel.Name
		}
	}
	id, ok := n.(*ast.Ident)
	if !ok {
		return ""
	}
	name := id.Name
	switch obj := cmp.Or(p.Info.Uses[id], p.Info.Defs[id]); {
	case obj == nil: // the variable of a type switch
		name = p.localName(name)
	case obj.Pkg() == nil || obj.Parent() == nil: // predeclared, or a field or method
	case obj.Parent() != obj.Pkg().Scope():
		if _, isLabel := obj.(*types.Label); !isLabel {
			name = p.local(obj)
		}
	case obj.Pkg().Path() != p.ImportPath: // imported with a dot
		name = p.global(obj)
	}
	if name == id.Name {
		return ""
	}
	return name
}
