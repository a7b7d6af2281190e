package llvm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	oldestVersion = 15 // the first whose pointers have no type
	newestSought  = 40 // the highest version that is looked for in a name
	oldestSought  = 7  // lower ones than oldestVersion are looked for only to say that they are too old

	advice = "install LLVM 15 or later (on Debian or Ubuntu: apt install llvm-19), " +
		"and put its opt and llc on PATH or set WEFT_LLVM to their directory"
)

// patience is how long a tool may take for a small input. Tests lower it.
var patience = time.Minute

// bytesPerPatience is how much more input earns that time again.
const bytesPerPatience = 256 << 10

// Tools are an installation of LLVM.
type Tools struct {
	Version  int
	opt, llc string
	host     string // the triple of the machine that they run on, which under emulation is not ours
}

// found remembers the last installation, with the environment that led to it.
var found struct {
	sync.Mutex
	env   [2]string
	tools *Tools
}

// Find returns the LLVM in the directory $WEFT_LLVM, or in its bin, or if that is not set, on PATH.
// It takes opt and llc if they are recent enough, and else the newest opt-N and llc-N.
func Find(ctx context.Context) (*Tools, error) {
	found.Lock()
	defer found.Unlock()
	dir := os.Getenv("WEFT_LLVM")
	if env := [2]string{dir, os.Getenv("PATH")}; found.tools == nil || env != found.env {
		tools, err := search(ctx, dir)
		if err != nil {
			return nil, err
		}
		found.env, found.tools = env, tools
	}
	return found.tools, nil
}

func search(ctx context.Context, dir string) (*Tools, error) {
	suffixes := []string{""}
	for n := newestSought; n >= oldestSought; n-- {
		suffixes = append(suffixes, "-"+strconv.Itoa(n), strconv.Itoa(n)) // the BSDs have no hyphen
	}
	var first error
	for _, suffix := range suffixes {
		t := &Tools{opt: locate(dir, "opt"+suffix), llc: locate(dir, "llc"+suffix)}
		if t.opt == "" || t.llc == "" {
			continue
		}
		switch err := t.identify(ctx); {
		case err == nil:
			return t, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case first == nil:
			first = err
		}
	}
	switch {
	case first != nil:
		return nil, first
	case dir != "":
		return nil, failure("WEFT_LLVM is %s, which has no opt and llc", dir)
	}
	return nil, failure("there is no opt and llc on PATH")
}

// locate returns the path of a program in dir, or on PATH if dir is empty. It is empty if there is none.
func locate(dir, name string) string {
	places := []string{name}
	if dir != "" {
		// A relative path could be cleaned to the bare name, which would be looked up on PATH.
		if abs, err := filepath.Abs(dir); err == nil {
			dir = abs
		}
		places = []string{filepath.Join(dir, name), filepath.Join(dir, "bin", name)}
	}
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	return ""
}

func failure(format string, args ...any) error {
	return fmt.Errorf("llvm: %s; %s", fmt.Sprintf(format, args...), advice)
}

// identify asks both tools for their version.
func (t *Tools) identify(ctx context.Context) error {
	for _, tool := range []string{t.opt, t.llc} {
		out, err := run(ctx, nil, tool, "--version")
		if err != nil {
			return err
		}
		m := regexp.MustCompile(`LLVM version (\d{1,4})`).FindSubmatch(out)
		if m == nil {
			return failure("%s --version names no version of LLVM", tool)
		}
		if host := regexp.MustCompile(`Default target: (\S+)`).FindSubmatch(out); host != nil {
			t.host = string(host[1])
		}
		switch version, _ := strconv.Atoi(string(m[1])); {
		case version < oldestVersion:
			return failure("%s is from LLVM %d, which is too old", tool, version)
		case t.Version != 0 && version != t.Version:
			return failure("%s is from LLVM %d, but %s from LLVM %d", t.opt, t.Version, tool, version)
		default:
			t.Version = version
		}
	}
	return nil
}

// compile runs a module through opt and llc, and returns a file of that type.
func (t *Tools) compile(ctx context.Context, a *arch, text []byte, filetype string) ([]byte, error) {
	cpu := a.baseline
	if family, _, _ := strings.Cut(a.triple, "-"); strings.HasPrefix(t.host, family) {
		cpu = "native"
	}
	common := slices.Concat([]string{"-O2", "-mcpu=" + cpu, "-o", "-"}, a.flags)
	bitcode, err := run(ctx, text, t.opt, common...)
	if err != nil {
		return nil, err
	}
	flags := append(common, "-filetype="+filetype, "-relocation-model=pic", "-function-sections", "-stack-size-section")
	return run(ctx, bitcode, t.llc, flags...)
}

// Verify returns an error unless LLVM's verifier accepts the module.
func (t *Tools) Verify(ctx context.Context, module string) error {
	_, err := run(ctx, []byte(module), t.opt, "-passes=verify", "-disable-output")
	return err
}

// maxComplaint is how many lines of a tool's complaint are passed on. A crash prints hundreds.
const maxComplaint = 8

// run returns what a tool writes for the input.
func run(ctx context.Context, input []byte, tool string, args ...string) ([]byte, error) {
	limit := patience * time.Duration(1+len(input)/bytesPerPatience)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(limited, tool, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &stdout, &stderr
	cmd.WaitDelay = time.Second // a child of a wrapper script may keep the pipes open
	switch err := cmd.Run(); {
	case err == nil:
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		return nil, failure("%s did not finish in %v, and was stopped", tool, limit)
	default:
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		complaint := strings.Join(lines[:min(len(lines), maxComplaint)], "\n")
		return nil, errors.New(strings.TrimSpace(failure("%s failed (%v)", tool, err).Error() + "\n" + complaint))
	}
}
