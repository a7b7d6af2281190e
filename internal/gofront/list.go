package gofront

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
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

// listRoots finds the packages that patterns match, without resolving their imports.
func listRoots(dir string, patterns []string) ([]*listing, error) {
	return goList(dir, []string{"-find", "-json=" + listedFields}, patterns)
}

// listImports finds packages with all that they depend on, and has their export data built.
func listImports(dir string, paths []string) ([]*listing, error) {
	return goList(dir, []string{"-deps", "-export", "-json=Export,Deps,ImportMap," + listedFields}, paths)
}

func goList(dir string, flags, patterns []string) ([]*listing, error) {
	args := append(append([]string{"list", "-e", "-buildvcs=false"}, flags...), "--")
	cmd := exec.Command("go", append(args, patterns...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	// The host's own build has the warmest cache, but constants must be those of a 64-bit target.
	goos, goarch := runtime.GOOS, runtime.GOARCH
	if strconv.IntSize != 64 {
		goos, goarch = "linux", "amd64"
	}
	cmd.Env = append(cmd.Environ(), "GOOS="+goos, "GOARCH="+goarch)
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
