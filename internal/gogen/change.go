package gogen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/weftsimd/weft/internal/gofront"
)

// A Change is a generated file that is not as it should be.
type Change struct {
	Path    string
	Content []byte // nil if the file should go
	Exists  bool
}

// changesFor compares the files that a package should have with those that it has.
func changesFor(p *gofront.Package, files map[string][]byte) (changes []Change, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(p.Dir, name)
		old, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !slices.Contains(p.Generated, name):
			return nil, fmt.Errorf("will not overwrite %s: it does not begin with %q, so weft did not write it; rename or remove it",
				path, gofront.Header)
		case bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), files[name]): // a checkout may change line ends
			continue
		}
		changes = append(changes, Change{path, files[name], err == nil})
	}
	for _, name := range p.Generated {
		if files[name] == nil {
			changes = append(changes, Change{filepath.Join(p.Dir, name), nil, true})
		}
	}
	return changes, nil
}

// Apply makes the changes. It writes every new file beside its place before it moves any there, so
// that a failure to write, such as a full disk, leaves the old files as they were. An interrupt is
// too late once it has begun, since Go and assembly from different runs do not go together.
func Apply(changes []Change) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupts)
	// The go command ignores names that begin with a dot.
	staged := func(c Change) string {
		return filepath.Join(filepath.Dir(c.Path), "."+filepath.Base(c.Path)+"."+strconv.Itoa(os.Getpid()))
	}
	for _, c := range changes {
		if c.Content != nil {
			defer os.Remove(staged(c))
			if err := os.WriteFile(staged(c), c.Content, 0o666); err != nil {
				return fmt.Errorf("cannot write %s: %w", c.Path, errors.Unwrap(err))
			}
		}
	}
	for _, c := range changes {
		var err error
		if c.Content == nil {
			err = os.Remove(c.Path)
		} else {
			err = os.Rename(staged(c), c.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
