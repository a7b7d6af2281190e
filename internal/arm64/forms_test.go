package arm64

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/needed"
)

// samples returns each form at each of its sizes, several times over, with random operands.
func samples() (insts []mach.Inst) {
	r := rand.New(rand.NewPCG(1, 2))
	for op := mach.FirstOp; op < numOps; op++ {
		f := &forms[op]
		for size := 1; size <= vectorBytes; size *= 2 {
			for i := 0; i < 8 && int(f.sizes)&size != 0; i++ {
				insts = append(insts, sample(r, op, size))
			}
		}
	}
	return insts
}

func sample(r *rand.Rand, op mach.Op, size int) mach.Inst {
	f, in := &forms[op], mach.Inst{Op: op, Size: uint8(size)}
	if f.readsFlags() {
		in.Cond = mach.Cond(r.IntN(len(condNames)))
	}
	if strings.Contains(f.name, "?") {
		in.Cond |= signed * mach.Cond(r.IntN(2))
	}
	if strings.Contains(f.name, "^") || op >= firstRecordOp {
		in.Cond |= upper * mach.Cond(r.IntN(2)|size/8)
	}
	for i, a := range f.args {
		o := sampleOperand(r, a.kind, size)
		if fixed := a.role.Fixed(); fixed != mach.NoPReg {
			o.At = fixed
		} else if a.kind == hidden {
			o = in.Args[0]
		} else if i > 0 && o.At == in.Args[i-1].At && a.kind.isVector() { // that could be another instruction
			o.At ^= 1
		}
		in.Args = append(in.Args, o)
	}
	return in
}

func sampleOperand(r *rand.Rand, k kind, size int) mach.Operand {
	width := int64(8 * size)
	o := mach.P(mach.PReg(r.IntN(int(regPlatform))) + mach.PReg(r.IntN(2))*(regArgs-regPlatform+1))
	if o.At == regPlatform {
		o.At++
	}
	switch k {
	case gprOrSP:
		if size == 8 {
			o.At = sp
		}
	case shifted:
		return shiftedBy(o, uint8(r.IntN(3)), r.IntN(2)*r.IntN(int(width)))
	case imm12:
		return mach.Imm((1 + r.Int64N(0xfff)) << (12 * r.IntN(2)))
	case imm16:
		return mach.Imm((0x1005 + 0x100*r.Int64N(0xe0)) << (16 * r.IntN(4)))
	case immMask:
		period := 2 << r.IntN(log2(int(width))-1+size/4%2)
		x := uint64(1)<<(1+r.IntN(period-1)) - 1
		for ; period < 64; period *= 2 {
			x |= x << period
		}
		return mach.Imm(int64(bits.RotateLeft64(x, r.IntN(64)) >> (64 - width)))
	case immLeft, immRight, laneLeft, laneRight:
		return mach.Imm(1 + r.Int64N(width-1))
	case immField:
		return mach.Operand{Kind: mach.Immediate, Disp: 1 + r.Int64N(width/2-1), Scale: uint8(1 + r.Int64N(width/2))}
	case immByte:
		return mach.Imm(r.Int64N(vectorBytes))
	case immZero, immOnes, condition, condition1:
		return mach.Imm(0)
	case memory:
		return [...]mach.Operand{
			at(o.At, r.Int64N(0x1000)*int64(size)), at(sp, r.Int64N(512)-256),
			{Kind: mach.Address, At: o.At, IndexAt: 3, Scale: uint8(1 + r.IntN(2)*(size-1))},
		}[r.IntN(3)]
	case memoryPair:
		return at(o.At, (r.Int64N(128)-64)*vectorBytes)
	case memoryBase:
		return at(o.At, 0)
	}
	if k.isVector() {
		o = mach.P(mach.Phys(mach.Vector, r.IntN(32)))
	}
	if lane <= k && k <= laneList {
		o.Disp = r.Int64N(int64(vectorBytes / size))
	}
	return o
}

var (
	number    = regexp.MustCompile(`#(0x[0-9a-f]+)`)
	listRange = regexp.MustCompile(`\{v(\d+)(\.\w+)-v(\d+)\.\w+\}`)
	wideMove  = regexp.MustCompile(`^mov([zn]) (\w+), #(\d+)(?:, lsl #(\d+))?$`)
	wordLane  = regexp.MustCompile(`^umov( .*\.[sd]\[)`)
)

// canonical removes the differences between ways of writing one instruction.
func canonical(text string) string {
	text = number.ReplaceAllStringFunc(text, func(s string) string {
		n, _ := strconv.ParseUint(s[1:], 0, 64)
		return fmt.Sprint("#", n)
	})
	if m := wideMove.FindStringSubmatch(text); m != nil {
		n, _ := strconv.ParseUint(m[3], 10, 64)
		shift, _ := strconv.Atoi(m[4])
		if n <<= shift; m[1] == "n" {
			n = ^n
		}
		text = fmt.Sprintf("mov %s, #%d", m[2], n)
	}
	if m := listRange.FindStringSubmatch(text); m != nil {
		var regs []string
		last, _ := strconv.Atoi(m[3])
		for n, _ := strconv.Atoi(m[1]); n <= last; n++ {
			regs = append(regs, fmt.Sprint("v", n, m[2]))
		}
		text = strings.Replace(text, m[0], "{"+strings.Join(regs, ", ")+"}", 1)
	}
	return strings.NewReplacer(" ", "", ", cs", ",hs", ", cc", ",lo").Replace(wordLane.ReplaceAllString(text, "mov$1"))
}

// The disassembler knows nothing later than ARMv8.0, so this also shows that no form is beyond the tier.
func TestFormsDisassemble(t *testing.T) {
	for _, in := range samples() {
		decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, encode(&in)))
		if got, want := arm64asm.GNUSyntax(decoded), armSyntax(&in); err != nil || canonical(got) != canonical(want) {
			t.Errorf("%s is encoded as %#08x, which is %s (%v)", want, encode(&in), got, err)
		}
	}
}

func compareWords(t *testing.T, insts []mach.Inst, lines []string, code []byte) {
	if len(code) < 4*len(insts) {
		t.Fatalf("%d instructions became %d bytes", len(insts), len(code))
	}
	for i, in := range insts {
		if got, want := encode(&in), binary.LittleEndian.Uint32(code[4*i:]); got != want {
			t.Fatalf("%s is encoded as %#08x, and assembles to %#08x", lines[i], got, want)
		}
	}
}

func TestFormsAgreeWithLLVM(t *testing.T) {
	cmd := exec.Command(needed.Tool(t, "llvm-mc-19", "llvm-mc"), "-triple=aarch64", "-mcpu=cortex-a53", "-show-encoding")
	var insts []mach.Inst
	var lines []string
	for _, in := range samples() {
		if in.Op != MOVmask { // an assembler may choose another form for the same constant
			insts, lines = append(insts, in), append(lines, armSyntax(&in))
		}
	}
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, out)
	}
	var code []byte
	for _, m := range regexp.MustCompile(`encoding: \[(.*)\]`).FindAllSubmatch(out, -1) {
		code, _ = hex.AppendDecode(code, []byte(strings.NewReplacer("0x", "", ",", "").Replace(string(m[1]))))
	}
	compareWords(t, insts, lines, code)
}

func writeFile(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestFormsAgreeWithGo(t *testing.T) {
	var insts []mach.Inst
	var lines []string
	for _, in := range samples() {
		// Go may choose another form for the same constant.
		if _, ok := goSyntax(&in, nil); ok && in.Op != MOVmask {
			insts, lines = append(insts, in), append(lines, line(&in, nil))
		}
	}
	dir := t.TempDir()
	writeFile(t, dir, "forms.s", "TEXT ·f(SB), 516, $0\n"+strings.Join(lines, "\n")+"\nRET\n")
	cmd := exec.Command("go", "tool", "asm", "-p", "main", "-S", "forms.s")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, out)
	}
	var code []byte
	for _, m := range regexp.MustCompile(`(?m)^\t0x[0-9a-f]+((?: [0-9a-f]{2}\b){4,16})`).FindAllSubmatch(out, -1) {
		code, _ = hex.AppendDecode(code, []byte(strings.ReplaceAll(string(m[1]), " ", "")))
	}
	compareWords(t, insts, lines, code)
}

func TestLogicalImmediates(t *testing.T) {
	const wantAll = 5334 // the number that Arm's manual gives
	found := map[uint32]bool{}
	for period := 2; period <= 64; period *= 2 {
		for ones := 1; ones < period; ones++ {
			x := uint64(1)<<ones - 1
			for n := period; n < 64; n *= 2 {
				x |= x << n
			}
			for turn := range period {
				field, ok := encodeMask(bits.RotateLeft64(x, turn), 8)
				found[field] = ok
			}
		}
	}
	if len(found) != wantAll {
		t.Errorf("%d immediates have an encoding, want %d", len(found), wantAll)
	}
	for _, x := range []int64{0, -1, 5, 0x0101_0101_0101_0100, 0x00ff_00ff_00ff_01ff, 0x1249_2492_4924_9249} {
		if fitsMask(x, 8) {
			t.Errorf("%#x has an encoding", x)
		}
	}
}
