package gofront

import (
	"errors"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
)

// Import makes a source the importer of its own imports.
func (s *source) Import(path string) (*types.Package, error) {
	if mapped, ok := s.ImportMap[path]; ok {
		path = mapped
	}
	return s.loader.importPackage(path)
}

// check type-checks the package, once.
func (s *source) check() {
	if s.types != nil || len(s.errors) > 0 {
		return
	}
	if s.checkGrowth(); len(s.errors) > 0 {
		return
	}
	config := types.Config{Importer: s, Sizes: sizes, FakeImportC: true, IgnoreFuncBodies: s.outline, Error: s.typeError}
	if s.Module != nil && s.Module.GoVersion != "" {
		config.GoVersion = "go" + s.Module.GoVersion
	}
	s.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	s.checking = true
	s.types, _ = config.Check(s.ImportPath, s.loader.fset, s.built(), s.info)
	s.checking = false

	s.funcs = map[string]*ast.FuncDecl{}
	for _, f := range s.built() {
		for _, d := range f.Decls {
			if d, ok := d.(*ast.FuncDecl); ok {
				if fn, ok := s.info.Defs[d.Name].(*types.Func); ok && fn.Type() != nil {
					s.funcs[keyOf(fn)] = d
				}
			}
		}
	}
	for _, k := range s.kernels {
		if fn, ok := s.info.Defs[k.Decl.Name].(*types.Func); ok && fn.Type() != nil {
			s.funcs[strings.TrimSuffix(keyOf(fn), fn.Name())+k.Name] = k.Decl
		}
	}
}

func (s *source) typeError(err error) {
	e, _ := errors.AsType[types.Error](err)
	at := s.loader.position(e.Pos)
	if at.File == stubFile {
		// Only a clash of the generated name is news.
		i := slices.IndexFunc(s.kernels, func(k *Kernel) bool {
			return k.file.built && (strings.HasPrefix(e.Msg, k.Name+" already declared") || strings.HasSuffix(e.Msg, "same name "+k.Name))
		})
		if i < 0 {
			return
		}
		at = s.loader.position(s.kernels[i].Decl.Pos())
	}
	if !strings.HasPrefix(e.Msg, "\t") { // which continues the error before
		s.errors = append(s.errors, diag.Refusal{Pos: at, What: "type error", Why: strings.Join(strings.Fields(e.Msg), " ")})
	}
}

// keyOf returns the name of a function, which for a method is "Type.name".
func keyOf(fn *types.Func) string {
	recv := fn.Signature().Recv()
	if recv == nil {
		return fn.Name()
	}
	if named, ok := types.Unalias(withoutPointer(recv.Type())).(*types.Named); ok {
		return named.Obj().Name() + "." + fn.Name()
	}
	return ""
}
