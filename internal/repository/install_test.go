package repository

import (
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var install = flag.Bool("install", false, "run TestInstall, which compiles weft four times and needs git and tar")

const userKernel = `package main

import (
	"fmt"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/shader"
)

func main() {
	text := []byte("WARP AND WEFT, OVER AND UNDER, TO AND FRO")
	ToLower(text, text)

	type args struct{ N int }
	square, err := weft.Compile(func(b *weft.Builder, p *args) {
		n := weft.Field(b, &p.N)
		n.Set(n.Get().Mul(n.Get()))
	})
	a := args{12}
	square.Call(&a)
	_, shaderErr := shader.Compile("s.tgsi", []byte("FRAG\nDCL OUT[0], COLOR\nEND\n"), nil)
	fmt.Println(string(text), a.N, err, shaderErr)
}
`

// TestInstall does what the README says, in empty modules, with an empty module cache. Weft comes
// from a git repository and from an archive of the files here, and other modules from this machine's cache.
func TestInstall(t *testing.T) {
	if !*install {
		t.Skip("it is slow; ask for it with -install")
	}
	const version = "v0.0.1"
	fileURL := func(path string) string {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	}
	here, repo, unpacked, bin := shell{T: t, dir: root}, t.TempDir(), t.TempDir(), t.TempDir()
	here.run("go", "mod", "download")
	s := shell{t, repo, []string{
		"GOPROXY=" + fileURL(filepath.Join(here.run("go", "env", "GOMODCACHE"), "cache", "download")), "GOMODCACHE=" + t.TempDir(),
		"GOPRIVATE=" + module, "GONOPROXY=" + module, "GOSUMDB=off", "GOTOOLCHAIN=local", "GOWORK=off", "GOBIN=" + bin,
		"GOFLAGS=-modcacherw -trimpath",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url." + fileURL(repo) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}}
	for name := range strings.SplitSeq(strings.TrimSuffix(here.run("git", "ls-files", "-z"), "\x00"), "\x00") {
		s.write(name, here.read(name))
	}
	s.run("git", "init", "-q")
	s.run("git", "add", ".")
	s.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Release")
	s.run("git", "tag", version)
	archive := filepath.Join(t.TempDir(), "weft.tar.gz")
	s.run("git", "archive", "-o", archive, version)
	s.in(unpacked).run("tar", "-xzf", archive)

	// use needs weft installed, and runs the commands that let a new module find it.
	use := func(s shell, wantVersion string, setUp ...[]string) {
		weft := filepath.Join(bin, "weft")
		if got := s.run(weft, "version"); !strings.HasPrefix(got, "weft version "+wantVersion+" go") {
			s.Errorf("got %q, want version %s", got, wantVersion)
		}
		s.run("go", "mod", "init", "example.com/user")
		s.write("kernel.go", "package main\n\n"+page{text: here.read("README.md")}.blocks("go")[0])
		s.write("main.go", userKernel)
		for _, args := range setUp {
			s.run("go", args...)
		}
		s.run("go", "generate")
		s.run("go", "mod", "tidy")
		s.run(weft, "gen", "-check")
		if got, want := s.run("go", "run", "."), "warp and weft, over and under, to and fro 144 <nil> <nil>"; got != want {
			s.Errorf("got %q, want %q", got, want)
		}
	}
	t.Run("git", func(t *testing.T) {
		s := shell{t, t.TempDir(), s.env}
		s.run("go", "install", module+"/cmd/weft@latest")
		use(s, version, []string{"get", "-tool", module + "/cmd/weft"})
	})
	t.Run("archive", func(t *testing.T) {
		s := shell{t, t.TempDir(), s.env}
		s.in(unpacked).run("go", "install", "./cmd/weft")
		use(s, "(devel)", []string{"mod", "edit", "-replace", module + "=" + unpacked},
			[]string{"get", "-tool", module + "/cmd/weft@" + version})
	})
}
