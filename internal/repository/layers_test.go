package repository

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers holds what docs/architecture.md says of who may know whom. A package may import those of
// its own layer, and the layers and packages that are listed. Whatever is not here serves the tests.
var layers = []struct{ name, packages, imports string }{
	{"base", "diag reuse ir", ""},
	{"middle", "shape spmd vmath opt target expand legal compile interp", "base"},
	{"front", "gofront gobuild flow tgsi spirv glsl dialect gpu", "base opt engine"},
	{"machine", "mach regalloc isel jit", "base"},
	{"x86", "amd64", "base machine"},
	{"arm", "arm64", "base machine"},
	{"running", "backend engine llvm", "base middle machine x86 arm"},
	{"tools", "gogen explain bench animation", "base middle front machine running"},
	{"api", "weft shader", "base front engine llvm"},
	{"command", "cmd/weft", "base front tools api backend"},
}

func shortName(importPath string) string {
	if importPath == module {
		return path.Base(module)
	}
	return strings.TrimPrefix(strings.TrimPrefix(importPath, module+"/"), "internal/")
}

func layerOf(name string) (layer string, imports []string) {
	for _, l := range layers {
		if slices.Contains(strings.Fields(l.packages), name) {
			return l.name, append(strings.Fields(l.imports), l.name)
		}
	}
	return "", nil
}

func TestLayers(t *testing.T) {
	architecture := shell{T: t, dir: root}.read("docs/architecture.md")
	for _, p := range packages(t) {
		name := shortName(p.ImportPath)
		layer, allowed := layerOf(name)
		if strings.HasPrefix(name, "examples/") {
			allowed = []string{"api"}
		} else if layer == "" {
			continue
		} else if !regexp.MustCompile("(?m)^\\|[^|]*`(internal/)?" + name + "`").MatchString(architecture) {
			t.Errorf("docs/architecture.md does not list %s", name)
		}
		for _, imported := range p.Imports {
			other := shortName(imported)
			otherLayer, _ := layerOf(other)
			if strings.HasPrefix(imported, module) && !slices.Contains(allowed, other) && !slices.Contains(allowed, otherLayer) &&
				(layer != "" || !strings.HasPrefix(other, "examples/")) {
				t.Errorf("%s imports %s, but may import only %v", name, other, allowed)
			}
		}
	}
}

// TestLibrariesLinkLittle keeps the Go front end, and every module but x/sys, out of users' programs.
func TestLibrariesLinkLittle(t *testing.T) {
	for _, p := range packages(t) {
		if layer, _ := layerOf(shortName(p.ImportPath)); layer != "api" {
			continue
		}
		for _, dep := range p.Deps {
			host, _, _ := strings.Cut(dep, "/")
			if slices.Contains([]string{"go/parser", "go/types", "net", "runtime/cgo", "testing"}, dep) ||
				strings.Contains(host, ".") && !strings.HasPrefix(dep, module) && !strings.HasPrefix(dep, "golang.org/x/sys/") {
				t.Errorf("%s links %s", p.ImportPath, dep)
			}
		}
	}
}
