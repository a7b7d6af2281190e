package gofront

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/gobuild"
)

// A listing is what the go command says about a package.
type listing struct {
	ImportPath, Dir, Export string
	Standard                bool
	GoFiles, CgoFiles, Deps []string
	ImportMap               map[string]string
	Module                  *struct {
		Main      bool
		GoVersion string
	}
	Error *struct{ Err string }
}

const listedFields = "ImportPath,Dir,Standard,GoFiles,CgoFiles,Module,Error"

// host stands for the build that the go command makes here, with the user's own tags.
var host gobuild.Build

// listRoots finds the packages that patterns match, without resolving their imports.
func listRoots(dir string, patterns []string) ([]*listing, error) {
	flags := []string{"-find", "-json=" + listedFields}
	roots, err := goList(dir, host, flags, patterns)
	if err != nil {
		return nil, err
	}
	others := passedOver(dir, patterns, roots)
	if len(others) == 0 {
		return roots, nil
	}
	more, err := goList(dir, host, flags, others)
	return append(roots, slices.DeleteFunc(more, func(li *listing) bool { return li.Dir == "" })...), err
}

// passedOver returns the directories of Go files that patterns such as ./... would have matched, if
// the host built any of those files.
func passedOver(dir string, patterns []string, matched []*listing) (dirs []string) {
	seen := map[string]bool{}
	for _, li := range matched {
		seen[li.Dir] = true
	}
	for _, pattern := range patterns {
		top, isTree := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
		if !isTree || !build.IsLocalImport(top) {
			continue
		}
		top = filepath.Join(dir, top)
		filepath.WalkDir(top, func(path string, e fs.DirEntry, err error) error {
			switch parent := filepath.Dir(path); {
			case err != nil || path == top:
			case e.IsDir():
				_, err := os.Stat(filepath.Join(path, "go.mod"))
				if err == nil || isIgnored(e.Name()) || e.Name() == "testdata" || e.Name() == "vendor" {
					return filepath.SkipDir
				}
			case filepath.Ext(path) == ".go" && !isIgnored(e.Name()) && !seen[parent]:
				seen[parent], dirs = true, append(dirs, parent)
			}
			return nil
		})
	}
	return dirs
}

// isIgnored reports whether the go command takes no notice of a file or directory.
func isIgnored(name string) bool { return name[0] == '.' || name[0] == '_' }

// listImports finds packages with all that they depend on. Only the host's get export data: for
// another system that would mean compiling the standard library.
func listImports(dir string, b gobuild.Build, paths []string) ([]*listing, error) {
	flags := []string{"-deps", "-json=Deps,ImportMap," + listedFields}
	if b == host {
		flags = append(flags, "-export", "-json=Export")
	}
	return goList(dir, b, flags, paths)
}

func goList(dir string, b gobuild.Build, flags, patterns []string) ([]*listing, error) {
	cmd := exec.Command("go", append([]string{"list", "-e", "-buildvcs=false"}, flags...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	switch cmd.Env = cmd.Environ(); {
	case b != host:
		cmd.Args, cmd.Env = append(cmd.Args, "-tags="+b.On), append(cmd.Env, "CGO_ENABLED=0")
	case strconv.IntSize == 64:
		b.GOOS, b.GOARCH = runtime.GOOS, runtime.GOARCH
	default: // constants must be those of a 64-bit target
		b.GOOS, b.GOARCH = "linux", "amd64"
	}
	cmd.Args, cmd.Env = slices.Concat(cmd.Args, []string{"--"}, patterns), append(cmd.Env, "GOOS="+b.GOOS, "GOARCH="+b.GOARCH)
	if err := cmd.Run(); err != nil {
		if text := strings.TrimSpace(stderr.String()); text != "" {
			return nil, errors.New(text)
		}
		return nil, fmt.Errorf("go list: %w", err)
	}
	var all []*listing
	for dec := json.NewDecoder(&stdout); dec.More(); {
		l := new(listing)
		if err := dec.Decode(l); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		all = append(all, l)
	}
	return all, nil
}
