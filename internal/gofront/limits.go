package gofront

import (
	"fmt"
	"os"
)

// maxSource bounds one file of source, so that a stray one cannot exhaust memory.
const maxSource = 64 << 20

func readSource(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxSource || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("cannot read %s: a source file must be a plain file of at most %d MiB", path, maxSource>>20)
	}
	return os.ReadFile(path)
}
