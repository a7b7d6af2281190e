package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/weftsimd/weft/internal/gogen"
)

// A suite is a package's two test binaries and what they have measured so far.
type suite struct {
	Package
	binaries   [numBuilds]string // empty where there are no test files
	benchmarks []*benchmark      // in the order in which they first ran
}

type benchmark struct {
	name    string
	seconds [numBuilds][]float64 // per operation, one value for each round
}

// buildTags returns the tags for each build. A -tags flag replaces the one in
// GOFLAGS, so the user's own must be repeated.
func buildTags(ctx context.Context) (tags [numBuilds][]string, err error) {
	const format = `{{join context.BuildTags " "}};{{join context.ToolTags " "}}`
	list := command(ctx, "go", "list", "-f", format, "unsafe")
	var stderr bytes.Buffer
	list.Stderr = &stderr
	out, err := list.Output()
	if err != nil {
		return tags, failure("cannot ask the go command for its build tags", err, stderr.Bytes())
	}
	user, tool, _ := strings.Cut(string(out), ";")
	for _, tag := range strings.Fields(user + " " + tool) {
		if slices.Contains(gogen.PlainTags, tag) {
			return tags, fmt.Errorf("nothing to compare: GOFLAGS selects %s, under which every kernel is plain Go; take it out", tag)
		}
	}
	tags[vector] = strings.Fields(user)
	tags[plain] = append(strings.Fields(user), "purego")
	return tags, nil
}

// compile builds pkg's test binaries somewhere in work.
func compile(ctx context.Context, pkg Package, tags [numBuilds][]string, work string) (*suite, error) {
	dir, err := os.MkdirTemp(work, "")
	if err != nil {
		return nil, err
	}
	s := &suite{Package: pkg}
	for b := range numBuilds {
		binary := filepath.Join(dir, fmt.Sprintf("%d.test.exe", b))
		cmd := command(ctx, "go", "test", "-c", "-vet=off", "-tags="+strings.Join(tags[b], ","), "-o", binary, pkg.ImportPath)
		cmd.Env = append(os.Environ(), "GOTMPDIR="+dir) // an interrupted go command leaves its files behind
		if out, err := cmd.CombinedOutput(); err != nil {
			return nil, failure(fmt.Sprintf("cannot build the tests of %s %v", pkg.ImportPath, b), err, out)
		}
		if _, err := os.Stat(binary); err == nil {
			s.binaries[b] = binary
		}
	}
	return s, nil
}

// run runs one round of one build.
func (s *suite) run(ctx context.Context, b build, opts Options) error {
	if s.binaries[b] == "" {
		return nil
	}
	procs := runtime.GOMAXPROCS(0)
	cmd := command(ctx, s.binaries[b], "-test.run=^$", "-test.bench="+opts.Bench,
		fmt.Sprint("-test.benchtime=", opts.Time), fmt.Sprint("-test.cpu=", procs))
	cmd.Dir = s.Dir
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return failure(fmt.Sprintf("the benchmarks of %s fail %v", s.ImportPath, b), err, append(out, stderr.Bytes()...))
	}
	return s.record(b, out, procs)
}

// record adds the results that a test binary printed while running on procs CPUs.
func (s *suite) record(b build, output []byte, procs int) error {
	reader := benchfmt.NewReader(bytes.NewReader(output), s.ImportPath)
	for reader.Scan() {
		switch r := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			line := bytes.Split(output, []byte("\n"))[r.Line-1]
			return fmt.Errorf("cannot read a result of %s (%s) in %q; a benchmark must not print to standard output",
				s.ImportPath, r.Msg, line)
		case *benchfmt.Result:
			name := r.Name.String()
			if procs > 1 {
				name = strings.TrimSuffix(name, fmt.Sprint("-", procs))
			}
			if seconds, ok := r.Value("sec/op"); ok {
				m := s.benchmark(name)
				m.seconds[b] = append(m.seconds[b], seconds)
			}
		}
	}
	return reader.Err()
}

// benchmark returns the benchmark of that name, which it adds if need be.
func (s *suite) benchmark(name string) *benchmark {
	for _, m := range s.benchmarks {
		if m.name == name {
			return m
		}
	}
	m := &benchmark{name: name}
	s.benchmarks = append(s.benchmarks, m)
	return m
}

// command returns a command that is interrupted when ctx is done, and killed if it goes on.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = time.Second
	return cmd
}

// failure explains a failed command by its output, or by err if it was silent.
func failure(what string, err error, output []byte) error {
	text := strings.TrimSpace(string(output))
	if text == "" {
		return fmt.Errorf("%s: %w", what, err)
	}
	return fmt.Errorf("%s:\n\t%s", what, strings.ReplaceAll(text, "\n", "\n\t"))
}
