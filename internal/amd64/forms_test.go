package amd64

import (
	"bytes"
	"encoding/hex"
	"fmt"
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
func randomInst(r *rand.Rand, op mach.Op, size uint8) mach.Inst {
	in := mach.Inst{Op: op, Size: size, Cond: mach.Cond(r.IntN(16))}
	numbers := r.Perm(16)
	reg := func(vector bool) mach.PReg {
		n := numbers[0]
		if numbers = numbers[1:]; vector {
			return mach.Phys(mach.Vector, n)
		} else if mach.PReg(n) == sp {
			return mach.PReg(numbers[len(numbers)-1])
		}
		return mach.PReg(n)
	}
	for i, a := range forms[op].args {
		o := mach.P(reg(a.width.isVector()))
		switch {
		case a.role.Fixed() != mach.NoPReg:
			o.At = a.role.Fixed()
		case i > 0 && forms[op].args[i-1].role&mach.Tied != 0:
			o = in.Args[i-1]
		case a.field == inImm8:
			o = mach.Imm(pick[int64](r, 2, 7, 13))
			if forms[op].args[0].width.isVector() {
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
			o = mach.Operand{Kind: mach.Address, At: mach.PReg(r.IntN(16)), Disp: pick[int64](r, 0, 0, 8, -128, 127, 128, -4096, 1<<30)}
			if a.field == inVSIB || r.IntN(2) == 0 {
				o.IndexAt, o.Scale = reg(a.field == inVSIB), pick[uint8](r, 1, 2, 4, 8)
			}
		}
		in.Args = append(in.Args, o)
	}
	return in
}

var hexLine = regexp.MustCompile(`(?m)^\t0x[0-9a-f]{4,} ((?:[0-9a-f]{2} )+) `)

// TestFormsAgainstGoAssembler checks that each form's text assembles to the
// instruction that its bytes encode, and that x86asm reads those bytes likewise.
func TestFormsAgainstGoAssembler(t *testing.T) {
	const samples = 12
	r := rand.New(rand.NewPCG(1, 2))
	var insts []mach.Inst
	var src strings.Builder
	var lines []string
	for op := mach.FirstOp; op < numOps; op++ {
		if forms[op].enc.needs&^TierAVX2 != 0 {
			t.Errorf("%s is outside the tier", forms[op].name)
		}
		for size := uint8(1); size <= 32; size *= 2 {
			for i := 0; i < samples && forms[op].sizes&size != 0; i++ {
				in := randomInst(r, op, size)
				var f File
				f.inst(nil, &in)
				fmt.Fprintf(&src, "TEXT f%d(SB), 4, $0\n%s", len(insts), f.text)
				insts, lines = append(insts, in), append(lines, strings.TrimSpace(string(f.text)))
			}
		}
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
		if form := forms[in.Op]; !form.enc.vex || form.enc.needs&HasAVX2 != 0 {
			if err != nil || ours.Len != len(e.buf) || !sameMnemonic(ours, form.name) {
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
