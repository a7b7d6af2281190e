// Package needed decides what becomes of a test whose outside tool is missing: it is skipped with the
// reason, but fails when CI is true, where a check must never go quiet.
package needed

import (
	"errors"
	"os"
	"os/exec"
)

// A Test is the part of testing.TB that this package uses, so that programs need not link package testing.
type Test interface {
	Helper()
	Skip(args ...any)
	Fatal(args ...any)
}

// Always reports whether a missing tool is a failure.
func Always() bool { return os.Getenv("CI") == "true" }

// Check ends t unless missing, which says what is, is nil.
func Check(t Test, missing error) {
	t.Helper()
	if missing != nil && Always() {
		t.Fatal(missing)
	} else if missing != nil {
		t.Skip(missing)
	}
}

// Tool returns the path of the first of some programs that is installed, or else ends t.
func Tool(t Test, names ...string) string {
	t.Helper()
	var missing error
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err == nil {
			return path
		}
		missing = errors.Join(missing, err)
	}
	Check(t, missing)
	return ""
}
