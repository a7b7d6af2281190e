package main

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"conform/driver"
)

// A caseRunner returns the output of one kernel's trials, and how their process ended.
type caseRunner func(*topic, kernel) (string, error)

// runCase runs one kernel's trials in a process of its own.
func runCase(t *topic, k kernel) (string, error) {
	cmd := append([]string{filepath.Join(mod, "bin", t.name), k.name}, driverFlags()...)
	if *arch != runtime.GOARCH {
		cmd = append([]string{"qemu-aarch64"}, cmd...)
	}
	return run(mod, nil, cmd...)
}

func driverFlags() []string {
	if *allowGo {
		return []string{"-allow-go"}
	}
	return nil
}

// compare judges one kernel's trials.
func (t *topic) compare(k kernel, runner caseRunner) result {
	r := result{name: t.name + "/" + k.name, err: t.err}
	if r.err != nil {
		return r
	}
	out, err := runner(t, k)
	// The driver announces every trial; what follows the last one is the verdict or a crash.
	trial, rest, _ := strings.Cut(driver.LastTrial(out), "\n")
	if note, ok := strings.CutPrefix(rest, "PASS "); ok && err == nil {
		r.note = strings.TrimSpace(note)
	} else if why, ok := strings.CutPrefix(rest, "FAIL "); ok {
		r.err = fmt.Errorf("%s\n%s", trial, why)
	} else {
		r.err = fmt.Errorf("%s\ncrashed: %v\n%s", trial, err, rest)
	}
	return r
}

var goTrace = regexp.MustCompile(`(?m)^goroutine \d+ .*\[`)

// refusal checks that weft gen refuses the package in dir at a line marked "// want".
func refusal(dir string) error {
	before := snapshot(dir)
	out, err := run(dir, nil, *weft, "gen")
	var exit *exec.ExitError
	switch {
	case err == nil:
		return errors.New("accepted")
	case goTrace.MatchString(out):
		return fmt.Errorf("weft crashed\n%s", out)
	case !errors.As(err, &exit) || exit.ExitCode() != 1:
		return fmt.Errorf("%v, want exit status 1\n%s", err, out)
	case !maps.Equal(before, snapshot(dir)):
		return errors.New("refused, but files changed")
	}
	var want []string
	for name, text := range before {
		for i, line := range strings.Split(text, "\n") {
			if strings.HasSuffix(line, "// want") {
				at := fmt.Sprintf("%s:%d:", name, i+1)
				if regexp.MustCompile(`(?m)(^|[/\s])` + regexp.QuoteMeta(at) + `\d+: \S`).MatchString(out) {
					return nil
				}
				want = append(want, at+"col:")
			}
		}
	}
	return fmt.Errorf("no message at %s\n%s", strings.Join(want, " or "), out)
}
