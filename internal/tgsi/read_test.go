package tgsi_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/tgsi"
	"github.com/weftsimd/weft/shader"
)

const dumped = `FRAG
PROPERTY FS_COORD_ORIGIN LOWER_LEFT
DCL IN[0], POSITION, LINEAR
DCL OUT[0], COLOR
DCL CONST[0][0..1]
DCL TEMP[0], LOCAL
IMM[0] FLT32 {    0.5000,    -2.0000,     0.0000,     1.0000}
  0: MAD_SAT TEMP[0].xy, -|IN[0].xyyy|, IMM[0].xyyy, CONST[0][1].xxxx
  1: IF TEMP[0].xxxx :3
  2:   MOV OUT[0], TEMP[0].xyxy
  3: ENDIF
  4: END
`

func irOf(t *testing.T, source string) string {
	t.Helper()
	m, err := tgsi.Read("test.tgsi", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	f, err := m.Func(m.Default())
	if err == nil {
		err = ir.Verify(f)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f.String()
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(dumped)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(dumped) }
	want := irOf(t, dumped)
	for name, source := range map[string]string{
		"CRLF":            replace("\n", "\r\n"),
		"CR":              replace("\n", "\r"),
		"byte-order mark": "\ufeff" + dumped,
		"UTF-16":          string(wide),
		"tabs":            replace(" ", "\t"),
		"hard spaces":     replace(" ", "\u00a0"),
		"lower case":      strings.ToLower(dumped),
		"blank lines":     "\n\n" + replace("\n", " \n\n"),
		"comments":        "# one\n" + replace(":3\n", ":3 ; two\n", "END\n", "END // three"),
		"no numbers":      regexp.MustCompile(`\d+: | :\d+`).ReplaceAllString(dumped, ""),
		"short forms":     replace(".xxxx", ".x", ".xyyy", ".xy", "CONST[0]", "CONST", "IMM[0] F", "IMM F", ", ", ","),
		"other numbers":   replace("0.5000", ".5f", "-2.0000", "-20e-1", "1.0000", "0x3f800000"),
	} {
		if got := irOf(t, source); got != want {
			t.Errorf("with %s, the IR is\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	const start = "FRAG\nDCL OUT[0]\nDCL TEMP[0] DCL SAMP[0] DCL ADDR[0] IMM FLT32 {1}\n"
	var doubling strings.Builder
	for n := range 40 {
		fmt.Fprintf(&doubling, "%d: BGNSUB CAL :%d CAL :%[2]d ENDSUB ", n, n+1)
	}
	for source, want := range map[string]string{
		"":                                  "1:1: expected FRAG or VERT, with which TGSI starts, but the shader ends",
		"\n\x89PNG":                         `2:1: expected FRAG or VERT, with which TGSI starts, but found "\x89"`,
		"GEOM":                              "1:1: GEOM shaders are not supported",
		"VERT\nKILL":                        "2:1: KILL is only for fragment shaders",
		start + "NOP":                       "4:4: the shader stops before its END",
		start + "END\nNOP":                  "5:1: only subroutines may follow END",
		start + " 7: frob OUT[0]":           "4:5: FROB is not a TGSI opcode",
		start + "VOTE_ANY OUT[0], TEMP[0]":  "4:1: VOTE_ANY is not supported: weft does not have votes",
		start + "SAMPLE_L":                  "4:1: SAMPLE_L is not supported: weft does not have the SAMPLE family",
		start + "DCL IMAGE[0]":              "4:5: IMAGE registers are not supported",
		start + "DCL SV[0], SAMPLEID":       "4:12: system value SAMPLEID is not supported",
		start + "DCL SVIEW[0], CUBE, FLOAT": "4:15: CUBE textures are not supported",
		start + "DCL SVIEW[0], 2D, UINT":    "4:19: UINT textures are not supported",
		start + "DCL TEMP[0..1]":            "4:5: TEMP[0] is declared twice",
		start + "DCL TEMP[5..1]":            "4:13: the range 5..1 runs backwards",
		start + "DCL TEMP[1..65536]":        "4:5: TEMP[65536] is past the limit of 65536",
		start + "DCL TEMP[99999999999]":     "4:10: expected a number below 2^31",
		start + "DCL CONST[32][0]":          "4:5: there is no constant buffer 32",
		start + "PROPERTY MUL_ZERO_WINS 1":  "4:10: property MUL_ZERO_WINS is not supported",
		start + "IMM INT32 {1.5}":           `4:12: "1.5" is not a value of type INT32`,
		start + "IMM FLT64 {1, 2, 3}":       "4:18: an immediate has room for 2 values",
		start + "MOV OUT[0], TEMP[1]":       "4:13: TEMP[1] is not declared",
		start + "MOV IMM[0], TEMP[0]":       "4:5: IMM registers cannot be written",
		start + "MOV OUT[0].yx, TEMP[0]":    "4:12: a write mask names its channels once each",
		start + "MOV OUT[0], TEMP[0].xyzq":  "4:21: expected one to four of the letters",
		start + "MOV OUT[0], SAMP[0]":       "4:13: a SAMP register has no value",
		start + "ADD OUT[0], TEMP[0]\nEND":  "4:20: expected a comma and operand 3 of the 3 that ADD takes, but the line ends",
		start + "KILL_IF TEMP[0], TEMP[0]":  "4:16: KILL_IF has too many operands: it takes 1",
		start + "NOT_SAT OUT[0], TEMP[0]":   "4:1: NOT gives no float to saturate",
		start + "BRK":                       "4:1: BRK is outside any loop or SWITCH",
		start + "ENDIF":                     "4:1: this ENDIF belongs to nothing that is open",
		start + "BGNLOOP\nENDIF":            "5:1: ENDIF cannot come here: the BGNLOOP at line 4 needs its ENDLOOP",
		start + "UIF TEMP[0]\nEND":          "4:1: this UIF has no ENDIF",
		start + "SWITCH TEMP[0]\nNOP":       "5:1: NOP comes before the first CASE",
		start + "CAL :1\nEND":               "4:1: CAL names instruction 1, which is not a BGNSUB",

		start + "TEX OUT[0], TEMP[0], SAMP[0], 3D":                      "4:31: 3D textures are not supported",
		start + "TEX OUT[0], TEMP[0], SAMP[ADDR[0].x], 2D":              "4:22: SAMP registers cannot be chosen by an address",
		start + "MOV OUT[0], TEMP[ADDR[0].x](3)":                        "4:29: TEMP has no ARRAY(3)",
		start + "CAL :2 END BGNSUB\nCAL :2 ENDSUB":                      "5:1: this CAL is recursive",
		start + "DCL TEMP[9999]\nMOV TEMP[ADDR[0].x], OUT[0] END":       "5:5: the registers that addresses can reach take more than the limit",
		start + strings.Repeat("BGNLOOP\n", 200):                        "131:1: control is nested more deeply than the limit of 128",
		start + strings.Repeat("NOP\n", 70000):                          "65540:1: the shader has more than the limit of 65536 instructions",
		start + "CAL :0 END " + doubling.String() + "40: BGNSUB ENDSUB": "with its calls inlined, the shader passes a limit",
		start + "END" + strings.Repeat(" ", 8<<20):                      "1:1: the shader has 8388677 bytes, and the limit is 8388608",
	} {
		_, err := tgsi.Read("test.tgsi", []byte(source))
		_, refused := errors.AsType[diag.Refusals](err)
		if !refused || !strings.HasPrefix(err.Error(), "test.tgsi:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q\ngives %v\nwant  %s", strings.TrimPrefix(source, start), err, want)
		}
	}
}

// Whatever is read must compile, and run without touching other memory, which the interpreter checks.
func FuzzRead(f *testing.F) {
	f.Add(dumped)
	for _, p := range vertexPrograms {
		f.Add("VERT\nDCL IN[0]" + common + p.code + "\nEND")
	}
	for _, p := range fragmentPrograms {
		f.Add("FRAG\nDCL IN[0], POSITION" + common + p.code + "\nEND")
	}
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := tgsi.Read("fuzz.tgsi", []byte(source)); err != nil {
			return
		}
		irOf(t, source)
		for _, backend := range []shader.Backend{shader.Interpreter, shader.Auto} {
			s := compile(t, backend, source)
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			var err error
			if s.Stage() == shader.Vertex {
				err = s.Run(ctx, 3, nil, nil)
			} else {
				err = s.Render(ctx, image.NewRGBA(image.Rect(0, 0, 5, 3)))
			}
			if err != nil && err != ctx.Err() {
				t.Fatal(err)
			}
		}
	})
}
