package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/weftsimd/weft/internal/gogen"
)

// isTerminal takes any device for one, except the one that drops everything.
func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}

// writeFile replaces a file all at once.
func writeFile(path string, content []byte) error {
	// Replacing would put a plain file in the place of a link, or of a device such as /dev/stdout.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, 0o666)
	}
	return gogen.Apply([]gogen.Change{{Path: path, Content: content}})
}

// A statusLine shows on a terminal what is going on, and elsewhere nothing. It needs no escape sequences.
type statusLine struct {
	w          io.Writer
	onTerminal bool
	shown      int // how many columns are in use
}

func newStatusLine(f *os.File) *statusLine { return &statusLine{w: f, onTerminal: isTerminal(f)} }

func (s *statusLine) show(text string) {
	const width = 79 // a line that wraps cannot be overwritten
	if s.onTerminal {
		line := []rune(text)
		line = line[:min(len(line), width)]
		fmt.Fprint(s.w, "\r", string(line), strings.Repeat(" ", max(0, s.shown-len(line))))
		s.shown = len(line)
	}
}

// clear leaves the cursor at the start of an empty line.
func (s *statusLine) clear() {
	if s.shown > 0 {
		s.show("")
		fmt.Fprint(s.w, "\r")
	}
}

func progressBar(done, total int) string {
	const width = 30
	return fmt.Sprintf("[%-*s] %d/%d frames", width, strings.Repeat("#", width*done/total), done, total)
}
