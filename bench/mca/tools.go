package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"race/kit"
)

// A target says how each tool is to be told about it. Clang gets the instructions that weft may use, and no more.
type target struct {
	goarch, triple, model string
	clang                 []string
}

var targets = map[string]target{
	"neon": {"arm64", "aarch64-linux-gnu", "neoverse-n1", []string{"-march=armv8-a"}},
	"avx512": {"amd64", "x86_64-linux-gnu", "icelake-server",
		[]string{"-march=x86-64-v4", "-mtune=icelake-server", "-mprefer-vector-width=512"}},
	"avx2": {"amd64", "x86_64-linux-gnu", "skylake", []string{"-march=x86-64-v3"}},
}

// command returns what a program prints. If it fails, the error holds its complaints.
func command(dir string, env []string, input string, args ...string) (string, error) {
	var complaints strings.Builder
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, append(os.Environ(), env...), strings.NewReader(input), &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, &complaints)
	}
	return string(out), nil
}

// llvm runs one of LLVM's programs, of version 19 if that is installed.
func llvm(input, name string, args ...string) (string, error) {
	if _, err := exec.LookPath(name + "-19"); err == nil {
		name += "-19"
	} else if _, err := exec.LookPath(name); err != nil {
		return "", fmt.Errorf("%s is missing. Install it with: apt-get install clang-19 llvm-19", name)
	}
	return command("", nil, input, append([]string{name}, args...)...)
}

// mathHeader stands in for the target's C library, which need not be installed.
const mathHeader = "float sqrtf(float), expf(float), logf(float), floorf(float), fabsf(float);\n"

// prepare generates the kernels in a module in dir.
func (t target) prepare(dir string, names []string) error {
	files := map[string]string{"go.mod": "go.mod", "go.sum": "go.sum"}
	err := os.WriteFile(filepath.Join(dir, "math.h"), []byte(mathHeader), 0o666)
	gen := []string{*weft, "gen", "-targets", *targetName}
	for _, name := range names {
		files[filepath.Join(name, "kernel.go")] = filepath.Join("suite", name, "kernel.go")
		gen, err = append(gen, "./"+name), errors.Join(err, os.MkdirAll(filepath.Join(dir, name), 0o777))
	}
	for to, from := range files {
		text, readErr := os.ReadFile(from)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(dir, to), text, 0o666))
	}
	if err == nil {
		_, err = command(dir, []string{"GOWORK=off"}, "", gen...)
	}
	return err
}

var (
	symbolLine = regexp.MustCompile(`^\S+ (S[A-Z]+) `)
	bytesLine  = regexp.MustCompile(`^\t0x[0-9a-f]+((?: [0-9a-f]{2}\b){1,16})(  |$)`)
	fastKernel = regexp.MustCompile(`(?m)^//weft:kernel \w+ fast`)
)

// weftObject returns an ELF file with the bytes that Go's assembler makes of a kernel's code.
func (t target) weftObject(dir, name string) (string, error) {
	dir = filepath.Join(dir, name)
	root, err := command("", nil, "", "go", "env", "GOROOT")
	if err != nil {
		return "", err
	}
	listing, err := command(dir, []string{"GOOS=linux", "GOARCH=" + t.goarch}, "", "go", "tool", "asm", "-S", "-p", name,
		"-I", filepath.Join(strings.TrimSpace(root), "pkg", "include"), "weft_gen_"+t.goarch+".s")
	if err != nil {
		return "", err
	}
	var source strings.Builder
	inText := false
	for line := range strings.SplitSeq(listing, "\n") {
		if m := symbolLine.FindStringSubmatch(line); m != nil {
			inText = m[1] == "STEXT"
		} else if m := bytesLine.FindStringSubmatch(line); m != nil && inText {
			source.WriteString(".byte 0x" + strings.ReplaceAll(m[1][1:], " ", ",0x") + "\n")
		}
	}
	object := filepath.Join(dir, "weft.o")
	if _, err = llvm(source.String(), "llvm-mc", "-triple="+t.triple, "-filetype=obj", "-o", object); err == nil {
		_, err = llvm("", "llvm-objcopy", "--strip-all", object) // a symbol marks the bytes as data
	}
	return object, err
}

func (t target) clangObject(dir, name string) (string, error) {
	source, err := os.ReadFile(filepath.Join(dir, name, "kernel.go"))
	if err != nil {
		return "", err
	}
	object := filepath.Join(dir, name, "peer.o")
	_, err = llvm("", "clang", slices.Concat(kit.ClangFlags(fastKernel.Match(source)), t.clang,
		[]string{"--target=" + t.triple, "-nostdlibinc", "-I", dir, "-o", object, filepath.Join("suite", name, "peers", name+".c")})...)
	return object, err
}

var instLine = regexp.MustCompile(`(?m)^ *([0-9a-f]+):\s+(\S+)[ \t]*(.*)$`)

// disassemble returns the instructions of an object file. On either target, results come first.
func (t target) disassemble(object string) (code []inst, err error) {
	args := []string{"-D", "-j", ".text", "--no-show-raw-insn", object}
	if t.goarch == "amd64" {
		args = append(args, "-M", "intel")
	}
	text, err := llvm("", "llvm-objdump", args...)
	for _, m := range instLine.FindAllStringSubmatch(text, -1) {
		address, _ := strconv.ParseUint(m[1], 16, 64)
		code = append(code, parse(address, m[2], m[3]))
	}
	return code, err
}

var totalCycles = regexp.MustCompile(`Total Cycles: +(\d+)`)

// cycles returns the cycles that a trip takes among many.
func (t target) cycles(tr trip) (float64, error) {
	const trips = 200
	source := "away:\n" + tr.text()
	if t.goarch == "amd64" {
		source = ".intel_syntax noprefix\n" + source
	}
	out, err := llvm(source, "llvm-mca", "-mtriple="+t.triple, "-mcpu="+t.model, fmt.Sprint("-iterations=", trips), "-all-views=false",
		"-summary-view")
	if err != nil {
		return 0, err
	}
	m := totalCycles.FindStringSubmatch(out)
	if m == nil {
		return 0, fmt.Errorf("llvm-mca gave no total:\n%s", out)
	}
	total, err := strconv.ParseFloat(m[1], 64)
	return total / trips, err
}
