//go:build unix

package llvm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weftsimd/weft/internal/ir"
)

// fake returns a script that reports a version of LLVM, and otherwise runs body.
func fake(version int, body string) string {
	return fmt.Sprintf("if [ \"$1\" = --version ]; then echo 'Fake LLVM version %d.0.1'; exit; fi\n%s", version, body)
}

// install makes a directory of scripts the whole of PATH.
func install(t *testing.T, scripts map[string]string) (dir string) {
	dir = t.TempDir()
	for name, script := range scripts {
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o777))
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	t.Setenv("WEFT_LLVM", "")
	return dir
}

func wantFailure(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "install LLVM 15 or later") {
		t.Errorf("got %v, want %q and what to install", err, want)
	}
}

func TestFindTakesThePlainNamesOrElseTheNewest(t *testing.T) {
	for want, versions := range map[int]map[string]int{
		16: {"": 16, "-19": 19},
		19: {"": 14, "-15": 15, "-19": 19},
		17: {"17": 17},
	} {
		scripts := map[string]string{"opt-20": fake(20, "")} // which has no llc
		for suffix, version := range versions {
			scripts["opt"+suffix], scripts["llc"+suffix] = fake(version, ""), fake(version, "")
		}
		install(t, scripts)
		if tools, err := Find(t.Context()); err != nil || tools.Version != want {
			t.Errorf("among %v: got %v, %v, want %d", versions, tools, err, want)
		}
	}
}

func TestFindLooksOnlyWhereWEFT_LLVMSays(t *testing.T) {
	dir := install(t, map[string]string{"opt": fake(19, ""), "llc": fake(19, ""), "own/bin/opt": fake(15, ""), "own/bin/llc": fake(15, "")})
	t.Chdir(filepath.Join(dir, "own", "bin"))
	for _, place := range []string{filepath.Join(dir, "own"), filepath.Join(dir, "own", "bin"), "."} {
		t.Setenv("WEFT_LLVM", place)
		if tools, err := Find(t.Context()); err != nil || tools.Version != 15 {
			t.Errorf("in %s: got %v, %v", place, tools, err)
		}
	}
	t.Setenv("WEFT_LLVM", "nowhere")
	_, err := Find(t.Context())
	wantFailure(t, err, "WEFT_LLVM is nowhere, which has no opt and llc")
}

func emptyFunc() *ir.Func { return ir.NewBuilder("empty").Finish() }

func TestABadInstallationIsAClearError(t *testing.T) {
	for _, c := range []struct{ opt, llc, want string }{
		{"", "", "there is no opt and llc on PATH"},
		{fake(14, ""), fake(14, ""), "opt is from LLVM 14, which is too old"},
		{fake(19, ""), fake(16, ""), "opt is from LLVM 19, but"},
		{"echo hello", fake(19, ""), "opt --version names no version of LLVM"},
		{"echo no libLLVM.so >&2; exit 127", fake(19, ""), "no libLLVM.so"},
		{fake(19, "echo bad module >&2; exit 1"), fake(19, ""), "opt failed (exit status 1)"},
		{fake(19, ""), fake(19, "echo Cannot select >&2; kill -KILL $$"), "Cannot select"},
		{fake(19, ""), fake(19, "echo this is not an object file"), "cannot load the output of"},
	} {
		scripts := map[string]string{"opt": c.opt, "llc": c.llc}
		if c.opt == "" {
			clear(scripts)
		}
		install(t, scripts)
		tools, err := Find(t.Context())
		if err == nil {
			_, err = tools.Compile(t.Context(), "amd64", emptyFunc())
		}
		wantFailure(t, err, c.want)
	}
}

func TestAToolThatHangsIsStopped(t *testing.T) {
	sleep, err := exec.LookPath("sleep")
	if err != nil {
		t.Fatal(err)
	}
	hang := "exec " + sleep + " 600"
	install(t, map[string]string{"opt": fake(19, hang), "llc": fake(19, "")})
	tools, err := Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := tools.Compile(ctx, "amd64", emptyFunc()); err != context.DeadlineExceeded {
		t.Errorf("got %v, want the context's error", err)
	}

	defer func(usual time.Duration) { patience = usual }(patience)
	patience = 10 * time.Millisecond
	_, err = tools.Compile(t.Context(), "amd64", emptyFunc())
	wantFailure(t, err, "opt did not finish in 10ms")
	install(t, map[string]string{"opt": hang, "llc": hang})
	_, err = Find(t.Context())
	wantFailure(t, err, "opt did not finish in 10ms")
}

func TestOnlyLinuxLoads(t *testing.T) {
	for system, want := range map[string]bool{
		"linux/amd64": true, "linux/arm64": true, "linux/386": false, "darwin/arm64": false, "windows/amd64": false,
	} {
		goos, goarch, _ := strings.Cut(system, "/")
		if err := loadable(goos, goarch); (err == nil) != want || !want && !strings.Contains(err.Error(), "not on "+system) {
			t.Errorf("%s: got %v", system, err)
		}
	}
}
