package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

func repeated(n int, format string) string {
	var text strings.Builder
	for k := range n {
		fmt.Fprintf(&text, format, k, k+1)
	}
	return text.String()
}

// doubling returns n declarations that each use the next twice, and the last.
func doubling(n int, format, last string) string {
	return repeated(n, format+"\n") + fmt.Sprintf(last, n)
}

// TestLimits gives weft gen more than it takes.
func TestLimits(t *testing.T) {
	const pair = "type p[T any] struct{ a, b T }"
	const kernel = "package m\n//weft:kernel F\nfunc f(x []int32) {\nfor i, v := range x {\n%s\nx[i] = v\n}\n}\n%s\n"
	for name, c := range map[string]struct{ body, rest, want string }{
		"source":   {"", "//" + strings.Repeat(".", 64<<20), "at most 64 MiB"},
		"brackets": {"v = " + strings.Repeat("(", 200_000) + "v" + strings.Repeat(")", 200_000), "", "exceeded max nesting depth"},
		"branches": {repeated(1001, "if v > %d { x[i] = %d\n") + strings.Repeat("}", 1001), "", "nest more than 1000 deep"},
		"loops":    {strings.Repeat("for range v {\n", 40) + "x[i]++" + strings.Repeat("}", 40), "", "loops nest more than 32 deep"},
		"inlining": {
			"v = g0(v)", doubling(40, "func g%d(v int32) int32 { return g%d(v) * g%[2]d(v+1) }", "func g%d(v int32) int32 { return v }"),
			"it is too large",
		},
		"values":    {"var a t0\nb := a\n_ = b", doubling(16, "type t%d struct{ a, b t%d }", "type t%d byte"), "it is too large"},
		"types":     {"", doubling(40, "type t%d struct{ a, b t%d }", "type t%d byte"), "t0 is too large"},
		"aliases":   {"", doubling(40, "type t%d = [1]struct{ a, b t%d }", "type t%d = byte"), "t0 is too large"},
		"instances": {"type t " + strings.Repeat("p[", 40) + "byte" + strings.Repeat("]", 40), pair, "t is too large"},
		"strings":   {"v = int32(c0[v])", doubling(40, "const c%d = c%d + string(c%[2]d)", `const c%d = "x"`), "c0 is too large"},
		"stores": {"all[i] = t0{}", doubling(16, "type t%d struct{ a, b [1]t%d }", "type t%d [17]byte\nvar all []t0"),
			"it is too large"},
		"generics": {
			"g0(v)", doubling(40, "func g%d[T any](T) { g%d(two[T, T]{}) }", "func g%d[T any](T) {}\ntype two[A, B any] struct{}"),
			"it is too large",
		},
		"operators": {"v = v" + strings.Repeat(" + v", 5001), "", "more than 5000 operators"},
		"revisions": {repeated(260, "var a%d [1]int32\nv += a%[1]d[:][v&0] + %d\n"), "", "too many of its variables need an address"},
		"accesses":  {repeated(900, "x[v+%d] += %d\n"), "", "too many loads and stores"},
		"slices":    {repeated(150, "s%d[i] = %d\n"), repeated(150, "var s%d []int32 // %d\n"), "too many slices"},
		"array":     {"var a [1 << 30]int32\nv = a[v]", "", "larger than 64 KiB"},
		"arrays":    {repeated(17, "var a%d [1 << 14]int32\na%[1]d[v] = %d\nv = a%[1]d[i]\n"), "", "more than 1024 KiB together"},
	} {
		t.Run(name, func(t *testing.T) {
			files := moduleFiles(t)
			files["p.go"] = fmt.Appendf(nil, kernel, c.body, c.rest)
			wantRefusal(t, files, "gen", c.want)
		})
	}
}

// TestRenderLimits does the same to weft render. The readers' own tests try each of their limits.
func TestRenderLimits(t *testing.T) {
	const start = "FRAG\nDCL OUT[0], COLOR\n"
	header := []byte("IHDR\x00\x00\x40\x00\x00\x00\x40\x00\x10\x06\x00\x00\x00") // 16384x16384, in 2 GiB
	texture := binary.BigEndian.AppendUint32(append([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\x0d"), header...), crc32.ChecksumIEEE(header))
	calls := doubling(40, "%d: BGNSUB CAL :%d CAL :%[2]d ENDSUB", "%d: BGNSUB ADD OUT[0], OUT[0], OUT[0] ENDSUB")
	for name, c := range map[string]struct{ shader, flags, want string }{
		"source":    {start + strings.Repeat("NOP\n", 3<<20), "", "the limit is 8388608"},
		"nesting":   {start + strings.Repeat("BGNLOOP\n", 50_000), "", "the limit of 128"},
		"inlining":  {start + "CAL :0 END\n" + calls, "", "with its calls inlined"},
		"registers": {start + "DCL TEMP[0..2000000000]\nEND", "", "the limit of 65536"},
		"texture":   {start + "END", "-texture 0=texture", "texture is 16384x16384, but"},
	} {
		t.Run(name, func(t *testing.T) {
			wantRefusal(t, map[string][]byte{"shader": []byte(c.shader), "texture": texture}, "render shader -o out.png "+c.flags, c.want)
		})
	}
}

// wantRefusal runs weft among the files, with a cap on its memory where the system has one.
func wantRefusal(t *testing.T, files map[string][]byte, args, want string) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // only so that a hang ends
	defer cancel()
	cmd := exec.CommandContext(ctx, "weft", strings.Fields(args)...)
	if runtime.GOOS == "linux" {
		cmd = exec.CommandContext(ctx, "sh", "-c", "ulimit -d 1000000; exec weft "+args)
	}
	cmd.Dir = t.TempDir()
	if err := writeFiles(cmd.Dir, files); err != nil {
		t.Fatal(err)
	}
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), want) {
		t.Errorf("got %v and %.300s, want status 1 and %q", cmd.ProcessState, out, want)
	}
}
