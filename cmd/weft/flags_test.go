package main

import (
	"flag"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestReleasedNames holds the commands, their flags with the defaults, and the directives. Users'
// scripts and source rely on them, so a name may be added here, but never changed or taken out.
func TestReleasedNames(t *testing.T) {
	want := []string{
		"gen -check=false -targets=avx512,avx2,neon -test=false",
		"explain -emit= -html= -kernel= -pass= -target=",
		"bench -bench=. -rounds=12 -targets=avx512,avx2,neon -time=40ms",
		"render -backend= -bench=false -const= -fps=25 -frames=1 -o= -size= -texture= -threads=0 -time=0 -timeout=0s -uniform=",
		"version",
		"//weft:kernel Name", "//weft:kernel Name fast", "//weft:lanes", "//weft:lanes independent", "//weft:parallel",
	}
	var got []string
	for _, c := range commands {
		words, flags := []string{c.name}, flag.NewFlagSet(c.name, flag.ContinueOnError)
		c.define(flags)
		flags.VisitAll(func(f *flag.Flag) { words = append(words, "-"+f.Name+"="+f.DefValue) })
		got = append(got, strings.Join(words, " "))
	}
	got = append(got, regexp.MustCompile(`//weft:\w+( \w+)*`).FindAllString(genCommand.help, -1)...)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
