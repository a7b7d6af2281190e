package kernelfuzz

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/weftsimd/weft/internal/kernelfuzz/driver"
	"github.com/weftsimd/weft/internal/qemu"
)

//go:embed driver/arguments.go driver/driver.go driver/guard_*.go driver/values.go
var driverFiles embed.FS

// A runner takes programs through weft, the Go compiler and the driver.
type runner struct {
	Config
	goMod string
}

func newRunner(ctx context.Context, cfg Config) (*runner, error) {
	if len(cfg.Weft) == 0 || cfg.Kernels < 1 || cfg.Patience <= 0 {
		return nil, errors.New("kernelfuzz: a run needs a command, one or more kernels and some patience")
	}
	// Pointing at the module's directory needs neither the network nor checksums.
	out, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Version}} {{.Dir}}", "golang.org/x/sys").Output()
	version, dir, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	if err != nil || dir == "" {
		return nil, errors.Join(errors.New("kernelfuzz: golang.org/x/sys is not in the module cache; run go mod download"), err)
	}
	const goMod = "module fuzz\n\ngo 1.26.0\n\nrequire golang.org/x/sys %s\n\nreplace golang.org/x/sys => %q\n"
	return &runner{cfg, fmt.Sprintf(goMod, version, dir)}, nil
}

// A rejection is a failure of a whole module, before any kernel has run.
type rejection struct {
	fault  Fault
	output string
}

// check compares programs, whose numbers must differ. If weft or the build fails
// without naming a file, check halves the list until it has the first culprit,
// and leaves the programs after that one unchecked.
func (r *runner) check(ctx context.Context, programs []*program) (Report, error) {
	var report Report
	_, err := r.sift(ctx, programs, &report)
	return report, err
}

// sift adds to report, and tells whether it has pinned a rejection that named no file.
func (r *runner) sift(ctx context.Context, programs []*program, report *Report) (pinned bool, err error) {
	if len(programs) == 0 {
		return false, nil
	}
	rejected, err := r.attempt(ctx, programs, report)
	if rejected == nil || err != nil {
		return false, err
	}
	if rejected.fault == Refused {
		rest := slices.DeleteFunc(slices.Clone(programs), func(p *program) bool {
			lines := linesWith(rejected.output, p.fileName()+":")
			if lines != "" {
				report.fail(p, Refused, lines)
			}
			return lines != ""
		})
		if len(rest) < len(programs) {
			return r.sift(ctx, rest, report)
		}
	}
	if len(programs) == 1 {
		report.fail(programs[0], rejected.fault, rejected.output)
		return true, nil
	}
	for half := range slices.Chunk(programs, (len(programs)+1)/2) {
		if pinned, err := r.sift(ctx, half, report); pinned || err != nil {
			return pinned, err
		}
	}
	return false, fmt.Errorf("%v, but only for %d kernels together, the first from seed %d:\n%s",
		rejected.fault, len(programs), programs[0].kernel.seed, rejected.output)
}

func linesWith(text, part string) (lines string) {
	for line := range strings.Lines(text) {
		if i := strings.Index(line, part); i >= 0 {
			lines += line[i:]
		}
	}
	return lines
}

func (p *program) fileName() string { return fmt.Sprintf("kernel%d.go", p.number) }

// attempt makes one module of all the programs and, unless that is rejected, runs them.
func (r *runner) attempt(ctx context.Context, programs []*program, report *Report) (*rejection, error) {
	dir, err := os.MkdirTemp("", "weft-fuzz-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := r.writeModule(dir, programs); err != nil {
		return nil, err
	}

	// Far more than weft needs, even when it has to compile the standard library first.
	limited, cancel := context.WithTimeout(ctx, 2*time.Minute+time.Duration(len(programs))*time.Second)
	defer cancel()
	gen := command(limited, dir, slices.Concat(r.Weft, []string{"gen", "./kernels"})...)
	if r.Target != "" {
		gen.Args = slices.Insert(gen.Args, len(gen.Args)-1, "-targets", r.Target)
	}
	if out, err := gen.CombinedOutput(); err != nil {
		switch {
		case gen.ProcessState == nil:
			return nil, err
		case gen.ProcessState.ExitCode() == 1:
			return &rejection{Refused, string(out)}, ctx.Err()
		}
		return &rejection{WeftCrashed, string(out) + err.Error()}, ctx.Err()
	}

	binary := filepath.Join(dir, "driver.exe")
	build := []string{"go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-w", "-o", binary}
	flags := "-gcflags=fuzz/kernels=-dwarf=false"
	if runtime.GOARCH != "amd64" || r.NEON {
		flags += " -d=fmahash=qn" // the contract's answer is that of a Go that does not fuse
	}
	compile := command(ctx, dir, append(build, flags, ".")...)
	if r.NEON {
		compile.Env = append(compile.Env, "GOARCH=arm64")
	}
	if out, err := compile.CombinedOutput(); err != nil {
		return &rejection{Unbuildable, string(out) + err.Error()}, ctx.Err()
	}

	cases := make([]driver.Case, len(programs))
	for i, p := range programs {
		cases[i] = driver.Case{Index: i, Seed: p.kernel.seed, Length: p.kernel.length, Params: p.params}
	}
	if r.Export != "" {
		return nil, r.export(binary, cases)
	}
	for len(cases) > 0 {
		if cases, err = r.drive(ctx, binary, programs, cases, report); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (r *runner) writeModule(dir string, programs []*program) error {
	pairs := "package kernels\n\n// Pairs has each generated function and its plain one.\nvar Pairs = []struct{ Generated, Plain any }{\n"
	files := map[string]string{"go.mod": r.goMod, "main.go": mainFile, "kernels/library.go": libraryFile()}
	for _, p := range programs {
		pairs += fmt.Sprintf("\t{Kernel%d, kernel%[1]d},\n", p.number)
		files["kernels/"+p.fileName()] = p.file()
	}
	files["kernels/pairs.go"] = pairs + "}\n"

	err := errors.Join(os.CopyFS(dir, driverFiles), os.Mkdir(filepath.Join(dir, "kernels"), 0o777))
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return err
}

const mainFile = `package main

import (
	"fuzz/driver"
	"fuzz/kernels"
)

func main() { driver.Main(kernels.Pairs) }
`

// command runs in a module of the fuzzer's, whatever the caller's Go settings are.
// Some of those would switch weft's code off, and GOAMD64=v3 would let Go fuse.
func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOFLAGS=-mod=mod", "GOPROXY=off", "GOWORK=off", "GOAMD64=v1", "CGO_ENABLED=0")
	cmd.WaitDelay = time.Second
	return cmd
}

// drive runs cases in one process. If that dies or falls silent, the case without
// a verdict is to blame, and drive returns those after it.
func (r *runner) drive(
	ctx context.Context, binary string, programs []*program, cases []driver.Case, report *Report,
) ([]driver.Case, error) {
	request, err := json.Marshal(cases)
	if err != nil {
		return nil, err
	}
	watched, kill := context.WithCancel(ctx)
	defer kill()
	args := []string{binary}
	if r.NEON {
		args = qemu.Args(binary)
	}
	cmd := command(watched, filepath.Dir(binary), args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(request), &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	watchdog := time.AfterFunc(r.Patience, kill)
	defer watchdog.Stop()

	for verdicts := json.NewDecoder(stdout); len(cases) > 0; cases = cases[1:] {
		p := programs[cases[0].Index]
		var v driver.Verdict
		if verdicts.Decode(&v) != nil {
			exit := cmd.Wait()
			if watched.Err() != nil {
				report.fail(p, Hung, fmt.Sprintf("no answer in %v", r.Patience))
			} else {
				report.fail(p, Crashed, fmt.Sprint(&stderr, exit))
			}
			return cases[1:], ctx.Err()
		}
		watchdog.Reset(r.Patience)
		report.add(Report{Trials: v.Trials, Panics: v.Panics})
		if v.Difference != "" {
			report.fail(p, Wrong, v.Difference)
		} else {
			report.Agreed++
		}
	}
	if err := cmd.Wait(); err != nil {
		return nil, fmt.Errorf("kernelfuzz: the driver failed after its last kernel: %w\n%s", err, &stderr)
	}
	return nil, nil
}
