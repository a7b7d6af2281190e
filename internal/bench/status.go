package bench

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// statusWidth keeps the line from wrapping, after which it could not be overwritten.
const statusWidth = 79

// A status shows what is going on. It needs no escape sequences, so any terminal will do.
type status struct {
	w        io.Writer
	terminal bool
	stage    string
	shown    int // how many columns are in use
}

func newStatus(w io.Writer) *status {
	s := &status{w: w}
	if file, ok := w.(*os.File); ok {
		info, err := file.Stat()
		s.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return s
}

// begin announces a stage of the work.
func (s *status) begin(format string, args ...any) {
	s.stage = fmt.Sprintf(format, args...)
	if s.terminal {
		s.overwrite(s.stage)
	} else {
		fmt.Fprintln(s.w, s.stage)
	}
}

// detail says how far the stage has come, which would only clutter a log.
func (s *status) detail(text string) {
	if s.terminal {
		s.overwrite(s.stage + ": " + text)
	}
}

// clear leaves the cursor at the start of an empty line.
func (s *status) clear() {
	if s.shown > 0 {
		s.overwrite("")
		fmt.Fprint(s.w, "\r")
	}
}

func (s *status) overwrite(text string) {
	line := []rune(text)
	line = line[:min(len(line), statusWidth)]
	fmt.Fprint(s.w, "\r", string(line), strings.Repeat(" ", max(0, s.shown-len(line))))
	s.shown = len(line)
}
