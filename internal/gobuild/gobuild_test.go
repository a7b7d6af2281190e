package gobuild

import (
	"fmt"
	"go/parser"
	"go/token"
	"testing"
)

func of(t *testing.T, name, head string) Set {
	t.Helper()
	f, err := parser.ParseFile(token.NewFileSet(), name, head+"\n\npackage p", parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	return OfFile(name, f)
}

func TestOfFile(t *testing.T) {
	for _, c := range []struct{ name, head, want, first string }{
		{"p.go", "", "", "{linux amd64  }"},
		{"linux.go", "", "", "{linux amd64  }"},
		{"p_unix.go", "", "", "{linux amd64  }"},
		{"p_arm64_linux.go", "", "linux", "{linux amd64  }"},
		{"p_windows_arm64_test.go", "", "windows && arm64", "{windows arm64  }"},
		{"p_darwin.pb.go", "//go:build a || b", "darwin && (a || b)", "{darwin arm64 b }"},
		{"p.go", "// +build !linux,!gc\n// +build x", "!linux && !gc && x", "{darwin arm64 x gc}"},
		{"p.go", "//go:build js\n// +build linux", "js", "{js wasm  }"},
		{"p_zos.go", "", "zos", "{linux amd64 zos }"},
	} {
		s := of(t, c.name, c.head)
		if first := s.Examples()[0]; s.String() != c.want || fmt.Sprint(first) != c.first || !first.In(s) || first.In(s.Not()) {
			t.Errorf("%s, %q: got %q and %v, want %q and %s", c.name, c.head, s, first, c.want, c.first)
		}
	}
}

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		inner, outer string
		want         bool
	}{
		{"linux", "unix", true}, {"unix", "linux", false}, {"android", "linux", true}, {"linux", "!windows", true},
		{"darwin", "amd64 || arm64", true}, {"linux", "amd64 || arm64", false}, {"a && b", "a || c", true},
		{"a || b", "a", false}, {"linux && windows", "a", true}, {"ignore", "a", true}, {"!a", "!(a && b)", true},
	} {
		if got := of(t, "p.go", "//go:build "+c.inner).Within(of(t, "p.go", "//go:build "+c.outer)); got != c.want {
			t.Errorf("%s within %s: got %t", c.inner, c.outer, got)
		}
	}
}
