package main

import (
	"errors"
	"fmt"
	"go/build"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// generate runs weft gen on the topic and inspects what it wrote.
func (t *topic) generate() error {
	before := snapshot(t.dir)
	if out, err := run(mod, nil, *weft, "gen", t.pattern()); err != nil {
		return fmt.Errorf("weft gen: %v\n%s", err, out)
	}
	after := snapshot(t.dir)
	for name, text := range before {
		if after[name] != text {
			return fmt.Errorf("weft gen changed %s", name)
		}
	}
	for name := range after {
		if _, old := before[name]; !old && !generated.MatchString(name) {
			return fmt.Errorf("weft gen wrote %s, which is not weft_gen*.go or weft_gen*.s", name)
		}
	}
	ctx := build.Default
	ctx.GOARCH, ctx.CgoEnabled = *arch, false
	pkg, err := ctx.ImportDir(t.dir, 0)
	if err != nil {
		return err
	}
	for path, uses := range pkg.ImportPos {
		std := !strings.Contains(strings.Split(path, "/")[0], ".")
		if !std && path != "golang.org/x/sys/cpu" {
			return fmt.Errorf("%s imports %s", filepath.Base(uses[0].Filename), path)
		}
	}
	hasCode := func(name string) bool { return textSymbol.MatchString(after[name]) }
	if !*allowGo && !slices.ContainsFunc(pkg.SFiles, hasCode) {
		return fmt.Errorf("no weft_gen*.s with a TEXT symbol is built for %s", *arch)
	}
	hasZ := func(name string) bool { return zRegister.MatchString(after[name]) }
	if avx512 && !*allowGo && !slices.ContainsFunc(pkg.SFiles, hasZ) {
		return errors.New("no weft_gen*.s for amd64 mentions a Z register")
	}
	ctx.BuildTags = []string{"purego"}
	if pkg, err = ctx.ImportDir(t.dir, 0); err == nil && slices.ContainsFunc(pkg.SFiles, hasCode) {
		return errors.New("assembly is built under -tags purego")
	}
	return err
}

var (
	generated  = regexp.MustCompile(`^weft_gen.*\.(go|s)$`)
	textSymbol = regexp.MustCompile(`(?m)^\s*TEXT\s`)
	zRegister  = regexp.MustCompile(`\bZ([12]?\d|3[01])\b`)
)

// noFusing keeps the compiler from fusing x*y+z, so that the Go function gives the contract's answer on arm64 too.
const noFusing = "-gcflags=conform/suite/...=-d=fmahash=n"

// buildAll vets the generated topics and builds one driver program for each.
func buildAll(topics []*topic) {
	// step runs a go command on all topics still standing, then singly if that fails.
	step := func(goarch, suffix string, args ...string) {
		env := []string{"GOARCH=" + goarch}
		var live []*topic
		all := slices.Clone(args)
		for _, t := range topics {
			if t.err == nil {
				live = append(live, t)
				all = append(all, t.pattern()+suffix)
			}
		}
		if len(live) > 0 && goTool(env, all...) != nil {
			for _, t := range live {
				t.err = goTool(env, append(slices.Clone(args), t.pattern()+suffix)...)
			}
		}
	}
	step(*arch, "", "vet")
	step(*arch, "", "build", "-tags=purego")
	step("riscv64", "", "build")
	for _, t := range topics {
		t.instrument()
	}
	step(*arch, "/cmd/...", "build", noFusing, "-o", "bin/")
}
