package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/cpu"

	"github.com/weftsimd/weft/internal/needed"
)

var (
	update = flag.Bool("update", false, "rewrite the expected output in the scripts")
	long   = flag.Bool("long", false, "also run the steps that compile the standard library in other ways")
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"weft": main})
}

func goOutput(t testing.TB, args ...string) []string {
	out, err := exec.Command("go", args...).Output()
	if err != nil {
		t.Fatalf("go %s: %v", strings.Join(args, " "), err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// moduleFiles returns those of a module that requires the x/sys that weft does.
func moduleFiles(t testing.TB) map[string][]byte {
	goSum, err := os.ReadFile("../../go.sum")
	if err != nil {
		t.Fatal(err)
	}
	goMod := "module example.com/m\n\ngo 1.26.0\n\nrequire " + goOutput(t, "list", "-m", "golang.org/x/sys")[0] + "\n"
	return map[string][]byte{"go.mod": []byte(goMod), "go.sum": goSum}
}

func writeFiles(dir string, files map[string][]byte) (err error) {
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	return err
}

// TestScripts runs each script in a module of its own.
func TestScripts(t *testing.T) {
	const isAMD64 = runtime.GOARCH == "amd64"
	caches, module := goOutput(t, "env", "GOCACHE", "GOMODCACHE"), moduleFiles(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "windows": windows, "needs": needs},
		Setup: func(env *testscript.Env) error {
			env.Values[skipKey{}] = env.T()
			// With -trimpath, a build in a new directory finds the last one's work in the cache.
			env.Vars = append(env.Vars, "GOCACHE="+caches[0], "GOMODCACHE="+caches[1],
				"GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-trimpath")
			return writeFiles(env.WorkDir, module)
		},
		Condition: func(name string) (bool, error) {
			return name == "long" && *long || name == "simd" && cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI2 && isAMD64, nil
		},
	})
}

// status runs weft with the other arguments, and wants the first as its exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("weft", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// windows rewrites a file with CRLF line ends and, if it is Go, a byte-order mark.
func windows(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")
	if strings.HasSuffix(args[0], ".go") {
		text = "\uFEFF" + text
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}

// needs skips the script if a tool is missing, or fails it if CI is true.
func needs(ts *testscript.TestScript, _ bool, args []string) {
	if _, err := exec.LookPath(args[0]); err != nil && needed.Always() {
		ts.Fatalf("%v", err)
	} else if err != nil {
		ts.Value(skipKey{}).(testscript.T).Skip(err)
	}
}

// A skipKey finds the test that a script is.
type skipKey struct{}
