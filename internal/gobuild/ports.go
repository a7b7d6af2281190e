package gobuild

import (
	"slices"
	"strings"
)

// never is the tag that, by convention, no build sets.
const never = "ignore"

// systems lists each GOOS, the most usual first, with its GOARCHes and the other tags that it sets.
// One that is missing here counts as an ordinary tag.
var systems = []struct{ goos, goarches, also string }{
	{"linux", "amd64 arm64 386 arm loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x", "unix"},
	{"darwin", "arm64 amd64", "unix"},
	{"windows", "amd64 arm64 386", ""},
	{"freebsd", "amd64 arm64 386 arm riscv64", "unix"},
	{"netbsd", "amd64 arm64 386 arm", "unix"},
	{"openbsd", "amd64 arm64 386 arm ppc64 riscv64", "unix"},
	{"dragonfly", "amd64", "unix"},
	{"solaris", "amd64", "unix"},
	{"illumos", "amd64", "unix solaris"},
	{"android", "arm64 amd64 386 arm", "unix linux"},
	{"ios", "arm64 amd64", "unix darwin"},
	{"plan9", "amd64 386 arm", ""},
	{"aix", "ppc64", "unix"},
	{"js", "wasm", ""},
	{"wasip1", "wasm", ""},
}

type port struct{ goos, goarch string }

var (
	ports    []port
	tagsOf   = map[port][]string{}
	portTags = map[string]bool{never: true} // those that the choice of a port decides
)

func init() {
	for _, s := range systems {
		for goarch := range strings.FieldsSeq(s.goarches) {
			p := port{s.goos, goarch}
			ports, tagsOf[p] = append(ports, p), append(strings.Fields(s.also), s.goos, goarch)
			for _, tag := range tagsOf[p] {
				portTags[tag] = true
			}
		}
	}
}

func (p port) decides(tag string) (value, fixed bool) {
	return slices.Contains(tagsOf[p], tag), portTags[tag]
}
