package amd64

import (
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestNoFormExceedsATierThatMayUseIt(t *testing.T) {
	for in := range instances(rand.New(rand.NewPCG(21, 22)), 2) {
		if extra := needsOf(&in) &^ TierAVX512; extra != 0 {
			t.Errorf("%s needs %v", mnemonic(&in), extra.Names())
		}
		in = randomInst(rand.New(rand.NewPCG(23, 24)), in.Op, in.Size, false)
		if extra := needsOf(&in) &^ TierAVX2; extra != 0 && forms[in.Op].exists(int(in.Size), false) {
			t.Errorf("%s is offered to AVX2, and needs %v", mnemonic(&in), extra.Names())
		}
	}
}

var disassembledLine = regexp.MustCompile(`(?m)^ *[0-9a-f]+:\t(.*)$`)

// TestFeaturesAgainstGNUAssembler checks what the forms say they need. It disassembles their
// bytes, and has an assembler that refuses what the CPU lacks take them with only those features.
func TestFeaturesAgainstGNUAssembler(t *testing.T) {
	if version, _ := exec.Command("as", "--version").Output(); !strings.Contains(string(version), "x86_64-linux") {
		if os.Getenv("CI") == "true" && tierAVX2.runs {
			t.Fatal("no GNU assembler for x86-64")
		}
		t.Skip("no GNU assembler for x86-64")
	}
	code, counts := map[Features][]byte{}, map[Features]int{}
	for in := range instances(rand.New(rand.NewPCG(25, 26)), 4) {
		needs := needsOf(&in)
		e := encoder{buf: code[needs]}
		e.inst(&in)
		code[needs] = e.buf
		counts[needs]++
	}
	dir := t.TempDir()
	run := func(args ...string) (string, error) {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	assemble := func(needs Features) (string, error) {
		march := strings.Join(append([]string{"-march=generic64"}, needs.Names()...), "+")
		return run("as", strings.NewReplacer("x86.has", "", "bmi1", "bmi").Replace(strings.ToLower(march)), "code.s")
	}
	for _, needs := range slices.Sorted(maps.Keys(code)) {
		writeFile(t, dir, "code.bin", string(code[needs]))
		out, err := run("objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "--no-show-raw-insn", "code.bin")
		lines := disassembledLine.FindAllStringSubmatch(out, -1)
		if err != nil || len(lines) != counts[needs] {
			t.Fatalf("%v: objdump finds %d instructions of %d (%v)", needs.Names(), len(lines), counts[needs], err)
		}
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(line[1] + "\n")
		}
		writeFile(t, dir, "code.s", text.String())
		if out, err := assemble(needs); err != nil {
			t.Errorf("%v are not enough:\n%.2000s", needs.Names(), out)
		}
		if _, err := assemble(0); err == nil && needs != 0 {
			t.Errorf("the assembler does not miss %v", needs.Names())
		}
	}
}
