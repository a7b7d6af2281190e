package amd64

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/weftsimd/weft/internal/mach"
)

// goTool runs the go command for linux/amd64 in dir, or for this machine if native is set.
func goTool(t *testing.T, dir string, native bool, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("no go command")
	}
	cmd := exec.Command("go", args...)
	if cmd.Dir = dir; !native {
		cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH=amd64")
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func writeFile(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func pick[T int64 | uint8](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// randomInst returns an instance of op with distinct registers.
func randomInst(r *rand.Rand, op mach.Op, size uint8, evex bool) mach.Inst {
	in := mach.Inst{Op: op, Size: size, Cond: mach.Cond(r.IntN(16))}
	numbers := r.Perm(16)
	reg := func(class mach.Class) mach.PReg {
		n := numbers[0]
		switch numbers = numbers[1:]; {
		case class == mach.Vector && evex:
			return mach.Phys(class, n+16*r.IntN(2))
		case class == mach.Vector:
			return mach.Phys(class, n)
		case class == mach.Mask:
			return mach.Phys(class, 1+n%7)
		case mach.PReg(n) == sp:
			return mach.PReg(numbers[len(numbers)-1])
		}
		return mach.PReg(n)
	}
	for i, a := range forms[op].args {
		o := mach.P(reg(a.width.class()))
		switch {
		case a.role.Fixed() != mach.NoPReg:
			o.At = a.role.Fixed()
		case i > 0 && forms[op].args[i-1].role&mach.Tied != 0:
			o = in.Args[i-1]
		case a.field == inImm8:
			o = mach.Imm(pick[int64](r, 2, 7, 13))
			if forms[op].args[0].width.class() != mach.Scalar {
				o.Disp = pick[int64](r, 0, 1, 0x4E, 0xD8)
			}
		case a.field == inImm:
			o = mach.Imm(pick[int64](r, -1, -128, 127, -129, 128, -1<<31, 1<<31-1) << (64 - 8*size) >> (64 - 8*size))
			if op == MOVi {
				o.Disp = -max(o.Disp, -o.Disp)
			}
		case a.field == inWideImm:
			o = mach.Imm(0x7123456789abcdef >> (64 - 8*size))
		case a.field == inMem || a.field == inVSIB || a.role&mach.OrMem != 0 && r.IntN(2) == 0:
			o = mach.Operand{Kind: mach.Address, At: mach.PReg(r.IntN(16))}
			o.Disp = pick[int64](r, 0, 0, 8, -128, 127, 128, -4096, 8128, 1<<30)
			if a.field == inVSIB || r.IntN(2) == 0 {
				o.IndexAt = reg(mach.Class(choose(a.field == inVSIB, int(mach.Vector), int(mach.Scalar))))
				o.Scale = pick[uint8](r, 1, 2, 4, 8)
			}
			if evex && a.role&mach.OrMem != 0 && forms[op].enc.evex.spread != 0 && r.IntN(2) == 0 {
				o = broadcast(o)
			}
		}
		in.Args = append(in.Args, o)
	}
	return in
}

// instances yields that many samples of each form at each size, half of them as a function for AVX-512 might have it.
func instances(r *rand.Rand, samples int) iter.Seq[mach.Inst] {
	return func(yield func(mach.Inst) bool) {
		for op := range mach.Op(len(forms)) {
			for size := 1; size <= 64; size *= 2 {
				for i := range samples {
					if evex := i%2 == 0; forms[op].exists(size, evex) && !yield(randomInst(r, op, uint8(size), evex)) {
						return
					}
				}
			}
		}
	}
}

var hexLine = regexp.MustCompile(`(?m)^\t0x[0-9a-f]{4,} ((?:[0-9a-f]{2} )+) `)

// TestFormsAgainstGoAssembler checks that each form's text assembles to the
// instruction that its bytes encode, and that x86asm reads those bytes likewise.
func TestFormsAgainstGoAssembler(t *testing.T) {
	const samples = 10
	r := rand.New(rand.NewPCG(1, 2))
	var insts []mach.Inst
	var src strings.Builder
	var lines []string
	for in := range instances(r, samples) {
		line := new(File).line(nil, &in)
		fmt.Fprintf(&src, "TEXT f%d(SB), 4, $0\n\t%s\n", len(insts), line)
		insts, lines = append(insts, in), append(lines, line)
	}
	dir := t.TempDir()
	writeFile(t, dir, "forms.s", src.String())
	listings := strings.Split(goTool(t, dir, false, "tool", "asm", "-p", "p", "-S", "forms.s"), " STEXT ")[1:]
	if len(listings) != len(insts) {
		t.Fatalf("%d functions listed, want %d", len(listings), len(insts))
	}
	for i, in := range insts {
		var want []byte
		for _, m := range hexLine.FindAllStringSubmatch(listings[i], -1) {
			b, _ := hex.DecodeString(strings.ReplaceAll(m[1], " ", ""))
			want = append(want, b...)
		}
		var e encoder
		e.inst(&in)
		ours, err := x86asm.Decode(e.buf, 64)
		// x86asm does not know the BMI instructions that use VEX.
		if form := forms[in.Op]; !form.enc.vex || form.enc.needs&(HasBMI1|HasBMI2) == 0 {
			if err != nil || ours.Len != len(e.buf) || !sameMnemonic(ours, mnemonic(&in)) {
				t.Errorf("%s: x86asm reads % x as %v, %d bytes (%v)", lines[i], e.buf, ours, ours.Len, err)
			}
		}
		if bytes.Equal(e.buf, want) {
			continue
		}
		if theirs, _ := x86asm.Decode(want, 64); err != nil || meaning(ours) != meaning(theirs) {
			t.Errorf("%s: we encode % x (%v), Go % x (%v)", lines[i], e.buf, ours, want, theirs)
		}
	}
}

// sameMnemonic compares only the start, since Go's suffixes are its own.
func sameMnemonic(in x86asm.Inst, name string) bool {
	if name[0] == 'V' {
		return strings.HasPrefix(name, in.Op.String())
	}
	return name[:2] == in.Op.String()[:2]
}

func meaning(in x86asm.Inst) string {
	in.Prefix = x86asm.Prefixes{}
	return fmt.Sprint(in.Op, in.Args, in.MemBytes)
}
