package main

import (
	"strings"
	"testing"
)

func TestStatusLineIsOverwritten(t *testing.T) {
	var screen strings.Builder
	line := &statusLine{w: &screen, onTerminal: true}
	line.show("round 1: text")
	line.show("round 2")
	line.clear()
	if got, want := screen.String(), "\rround 1: text\rround 2      \r       \r"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
