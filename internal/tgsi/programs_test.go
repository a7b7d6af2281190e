package tgsi_test

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/shader"
)

// A program is the code of a shader that follows the common declarations. Each of its runs is
// "INPUT -> OUTPUT" for a vertex, or "X,Y -> COLOUR" for a pixel of an 8x4 picture that starts as all 9.
type program struct {
	name, code string
	runs       []string
}

const common = `
DCL OUT[0], COLOR
DCL TEMP[0..3]
DCL ADDR[0]
DCL CONST[0][0..2]
DCL SAMP[1]
DCL SVIEW[1], 2D, FLOAT
IMM[0] INT32 {0, 1, 2, 3}
IMM[1] INT32 {10, 100, 1000, -1}
IMM[2] FLT32 {0.0, 1.0, 0.25, 0.5}
`

// newShader sets constant K to (K, 10K, 0, 0), and gives the shader a 4x4 texture with mip levels,
// whose texel at (x, y) is (x, y, x*x, 1).
func newShader(t *testing.T, backend shader.Backend, start string, p program) *shader.Shader {
	s := compile(t, backend, start+common+p.code+"\nEND")
	img := shader.NewFloatImage(image.Rect(0, 0, 4, 4))
	for i := range 16 {
		x, y := float32(i%4), float32(3-i/4)
		copy(img.Pix[4*i:], []float32{x, y, x * x, 1})
	}
	texture, err := shader.NewTexture(img, shader.Mipmap, shader.Clamp)
	if err == nil {
		err = s.SetTexture("SAMP[1]", texture)
	}
	if err == nil {
		err = s.Set("CONST[0]", 0, 0, 0, 0, 1, 10, 0, 0, 2, 20, 0, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var vertexPrograms = []program{
	{"sources are read first", `
		MOV IN[0], IN[0].yzwx
		NOP
		MOV OUT[0], IN[0]
		UADD OUT[0], OUT[0].wzyx, OUT[0].xxxx`,
		[]string{"i[1 2 3 4] -> i[3 6 5 4]"}},
	{"branches", `
		IF IN[0].xxxx :99
			MOV OUT[0].x, IMM[0].yyyy
		ELSE :0
			MOV OUT[0].x, IMM[0].zzzz
		ENDIF
		UIF IN[0].xyyy
			MOV OUT[0].y, IMM[0].yyyy
		ENDIF`,
		[]string{"f[0 1] -> i[2 0]", "f[-0 0] -> i[2 1]", "f[nan 0] -> i[1 1]", "f[1e-45 0] -> i[1 1]"}},
	{"logic on comparisons", `
		ISLT TEMP[0], IN[0], IMM[0].zzzz
		AND OUT[0].x, TEMP[0].x, TEMP[0].y
		NOT TEMP[1], TEMP[0]
		XOR OUT[0].y, TEMP[1].x, TEMP[0].y
		OR OUT[0].z, TEMP[0].x, IMM[1].x
		UCMP OUT[0].w, TEMP[0].y, TEMP[1].x, IN[0].y`,
		[]string{"i[0 0] -> i[-1 -1 -1 0]", "i[5 0] -> i[0 0 10 -1]", "i[0 7] -> i[0 0 -1 7]"}},
	{"loops have no limit", `
		BGNLOOP :0
			USEQ TEMP[1].x, TEMP[0].x, IN[0].x
			UIF TEMP[1].x
				BRK
			ENDIF
			UADD TEMP[0].x, TEMP[0].x, IMM[0].y
			AND TEMP[1].x, TEMP[0].x, IMM[0].y
			UIF TEMP[1].x
				CONT
			ENDIF
			UADD OUT[0].x, OUT[0].x, IMM[0].y
		ENDLOOP :0`,
		[]string{"i[0] -> i[0]", "i[66001] -> i[33000]", "i[5] -> i[2]"}},
	{"a switch falls through", `
		SWITCH IN[0].x
		CASE IMM[0].x
			UADD OUT[0].x, OUT[0].x, IMM[0].y
		DEFAULT
			UADD OUT[0].x, OUT[0].x, IMM[1].x
		CASE IMM[0].y
		CASE IMM[1].w
			UADD OUT[0].x, OUT[0].x, IMM[1].y
			BRK
		CASE IMM[0].z
			UADD OUT[0].x, OUT[0].x, IMM[1].z
		ENDSWITCH`,
		[]string{"i[0] -> i[111]", "i[1] -> i[100]", "i[-1] -> i[100]", "i[2] -> i[1000]", "i[3] -> i[110]"}},
	{"calls", `
		0: CAL :6
		1: UIF IN[0].y
		2:   RET
		3: ENDIF
		4: CAL :6
		5: END
		6: BGNSUB :0
		7:   UADD OUT[0].x, OUT[0].x, IMM[0].y
		8:   UIF IN[0].x
		9:     RET
		10:  ENDIF
		11:  UADD OUT[0].x, OUT[0].x, IMM[1].x
		12: ENDSUB`,
		[]string{"i[0 0] -> i[22]", "i[1 0] -> i[2]", "i[0 1] -> i[11]", "i[1 1] -> i[1]"}},
	{"addressed constants and immediates", `
		DCL CONST[2][0..1]
		UARL ADDR[0], IN[0]
		MOV OUT[0].xy, CONST[0][ADDR[0].x+1]
		MOV OUT[0].z, IMM[ADDR[0].y-1].yyyy
		MOV OUT[0].w, CONST[ADDR[0].z][1].yyyy`,
		[]string{"i[0 3 0] -> f[1 10 1 10]", "i[1 3 2] -> f[2 20 1 0]", "i[-1 3 1] -> f[0 0 1 0]", "i[0x7fffffff -9 -1] -> f[2 20 1 0]"}},
	{"addressed temporaries", `
		DCL TEMP[4..6], ARRAY(1), LOCAL
		DCL TEMP[7..40], ARRAY(2)
		UARL ADDR[0], IN[0]
		MOV TEMP[5].x, IMM[1].x
		MOV TEMP[ADDR[0].x+4](1).x, IMM[1].y
		MOV TEMP[ADDR[0].y](2).xy, IMM[0].wzzz
		MOV OUT[0].x, TEMP[5].x
		MOV OUT[0].y, TEMP[ADDR[0].y](1).x
		MOV OUT[0].zw, TEMP[7].xxxy`,
		[]string{"i[0 4] -> i[10 100 0 0]", "i[1 5] -> i[100 100 0 0]", "i[3 7] -> i[10 100 3 2]", "i[-1 0x80000000] -> i[10 100 0 0]"}},
	{"addressed inputs and outputs", `
		DCL IN[1]
		DCL OUT[1]
		UARL ADDR[0], IN[0]
		MOV IN[ADDR[0].x].z, IMM[1].x
		MOV OUT[ADDR[0].y].xy, IN[ADDR[0].x].zwww
		MOV TEMP[ADDR[0].x], OUT[1]
		MOV OUT[0].zw, TEMP[1].xxxy`,
		[]string{"i[0 0 5 6] -> i[10 6 0 0]", "i[1 1 5 6] -> i[0 0 10 0]", "i[99 0 5 6] -> i[10 0 0 0]"}},
	{"system values", `
		DCL SV[0], VERTEXID
		DCL SV[1], INSTANCEID
		MOV OUT[0].x, SV[0].x
		MOV OUT[0].y, SV[1].x`,
		[]string{"i[] -> i[0 0]", "i[] -> i[1 0]", "i[] -> i[2 0]"}},
	{"doubles cross branches", `
		DMUL TEMP[0].xy, IN[0], IN[0]
		MOV TEMP[1].zw, TEMP[0].xyxy
		UIF IN[0].w
			DADD TEMP[1].zw, TEMP[1], IN[0]
		ENDIF
		DNEG OUT[0].xy, TEMP[1].zwzw`,
		[]string{"d[0.5 0] -> d[-0.25]", "d[3 0.1] -> d[-9.1]"}},
	{"fraction and exponent", `DFRACEXP OUT[0].xy, OUT[0].z, IN[0]`,
		[]string{"d[-12] -> i[0 0xbfe80000 4]", "d[5e-324] -> i[0 0x3fe00000 -1073]", "d[0] -> i[0 0 0]"}},
	{"explicit levels", `TXL OUT[0], IN[0], SAMP[1], 2D`, []string{
		"f[0.375 0.5 0 0] -> f[1 1.5 1 1]", "f[0.25 0.25 0 1] -> f[0.5 0.5 0.5 1]", "f[0.25 0.25 0 1.5] -> f[1 1 2 1]",
		"f[0.125 0.125 0 -3] -> f[0 0 0 1]", "f[0.125 0.125 0 2.5] -> f[1.5 1.5 3.5 1]", "f[nan inf 0 nan] -> f[0 3 0 1]"}},
	{"first level, with offsets", `TEX_LZ OUT[0], IN[0], SAMP[1], 2D, IMM[0].zyx`,
		[]string{"f[0.125 0.125 0 2] -> f[2 1 4 1]", "f[0.875 0.25 0 2] -> f[3 1.5 9 1]"}},
	{"a vertex has no neighbours", `TEX OUT[0], IN[0], SAMP[1], 1D`,
		[]string{"f[0.625 0.9] -> f[2 0 4 1]", "f[0.125 0.9] -> f[0 0 0 1]"}},
	{"rectangles", `TXP OUT[0], IN[0], SAMP[1], RECT`, []string{"f[5 2 0 2] -> f[2 0.5 4 1]"}},
	{"slopes", `TXD OUT[0], IMM[2].zzzz, IN[0].xyyy, IN[0].zwww, SAMP[1], 2D`,
		[]string{"f[0 0 0 0] -> f[0.5 0.5 0.5 1]", "f[0 -1 0.1 0] -> f[1.5 1.5 3.5 1]", "f[0 0 0.5 0.5] -> f[1 1 2 1]"}},
	{"fetches", `TXF OUT[0], IN[0], SAMP[1], 2D`, []string{
		"i[3 2 0 0] -> f[3 2 9 1]", "i[1 0 0 1] -> f[2.5 0.5 6.5 1]", "i[4 0 0 0] -> f[0 0 0 0]",
		"i[0 -1 0 0] -> f[0 0 0 0]", "i[0 0 0 3] -> f[0 0 0 0]", "i[0x7fffffff 0x80000000 0 -1] -> f[0 0 0 0]"}},
	{"fetches with offsets", `TXF_LZ OUT[0], IN[0], SAMP[1], 2D, IMM[1].www`, []string{"i[4 1 0 2] -> f[3 0 9 1]", "i[0 1] -> f[0 0 0 0]"}},
	{"sizes", `TXQ OUT[0], IN[0], SAMP[1], 2D`, []string{"i[0] -> i[4 4 _ 3]", "i[1] -> i[2 2 _ 3]", "i[2] -> i[1 1 _ 3]"}},
	{"gathers", `TG4 OUT[0], IN[0], IN[0].zzzz, SAMP[1], 2D`,
		[]string{"i[0x3f000000 0x3e800000 0] -> f[1 2 2 1]", "i[0x3f000000 0x3e800000 1] -> f[1 1 0 0]", "i[0x3f800000 0 2] -> f[9 9 9 9]"}},
}

var fragmentPrograms = []program{
	{"position", `MOV OUT[0], IN[0]`, []string{"0,0 -> f[0.5 0.5 0.5 1]", "7,3 -> f[7.5 3.5 0.5 1]"}},
	{"position from the bottom", `
		PROPERTY FS_COORD_ORIGIN LOWER_LEFT
		PROPERTY FS_COORD_PIXEL_CENTER INTEGER
		MOV OUT[0].xy, IN[0]
		DDY OUT[0].z, IN[0].y`, []string{"0,0 -> f[0 3 -1]", "7,3 -> f[7 0 -1]"}},
	{"other inputs", `
		DCL IN[1], GENERIC[0], PERSPECTIVE, CENTROID
		DCL IN[2], FACE, CONSTANT
		MUL OUT[0], IN[1], IN[2].x`, []string{"0,0 -> f[0.0625 0.875 0 1]", "7,3 -> f[0.9375 0.125 0 1]"}},
	{"derivatives", `
		MUL TEMP[0].x, IN[0].x, IN[0].y
		MUL TEMP[0].y, IN[0].x, IN[0].x
		DDX_FINE OUT[0].x, TEMP[0].x
		DDY_FINE OUT[0].y, TEMP[0].x
		DDX OUT[0].z, TEMP[0].y
		DDY OUT[0].w, CONST[0][1].x`,
		[]string{"0,0 -> f[0.5 0.5 2 0]", "1,1 -> f[1.5 1.5 2 0]", "6,3 -> f[3.5 6.5 14 0]", "5,2 -> f[2.5 5.5 10 0]"}},
	{"killing", `
		ADD TEMP[0], IN[0], -IMM[2].wwww
		KILL_IF -TEMP[0].zzzy
		FSLT TEMP[1].x, CONST[0][2].x, IN[0].x
		UIF TEMP[1].x
			KILL
		ENDIF
		MOV OUT[0], IMM[2]`, []string{"1,0 -> f[0 1 0.25 0.5]", "1,1 -> f[9 9 9 9]", "2,0 -> f[9 9 9 9]"}},
	{"killed pixels help their neighbours", `
		ADD TEMP[0].x, IN[0].x, -IMM[2].y
		KILL_IF TEMP[0].x
		MUL TEMP[0].x, IN[0].x, IN[0].x
		DDX OUT[0], TEMP[0].x`, []string{"0,0 -> f[9 9 9 9]", "1,0 -> f[2 2 2 2]"}},
	{"killing may be the only way out of a loop", `
		ADD TEMP[0].x, IN[0].x, -IMM[2].y
		DDX OUT[0], TEMP[0].x
		BGNLOOP
			KILL_IF TEMP[0].x
			FSLT TEMP[1].x, IMM[2].x, TEMP[0].x
			UIF TEMP[1].x
				BRK
			ENDIF
		ENDLOOP`, []string{"0,0 -> f[9 9 9 9]", "1,0 -> f[1 1 1 1]"}},
	{"demoting", `
		FSLT TEMP[0].x, IN[0].x, IMM[2].y
		UIF TEMP[0].x
			DEMOTE
		ENDIF
		READ_HELPER TEMP[0].x
		AND TEMP[0].x, TEMP[0].x, IMM[2].y
		DDX OUT[0], TEMP[0].x`, []string{"0,0 -> f[9 9 9 9]", "1,0 -> f[-1 -1 -1 -1]", "2,0 -> f[0 0 0 0]"}},
	{"levels from neighbours", `
		MUL TEMP[0], IN[0], IMM[2].wwww
		TEX OUT[0], TEMP[0], SAMP[1], 2D`, []string{"0,0 -> f[0.5 0.5 0.5 1]", "1,0 -> f[2.5 0.5 6.5 1]"}},
	{"bias", `
		MUL TEMP[0], IN[0], IMM[2].zzzy
		TXB OUT[0], TEMP[0], SAMP[1], 2D`, []string{"0,0 -> f[0.5 0.5 0.5 1]", "3,0 -> f[2.5 0.5 6.5 1]"}},
	{"querying the level", `
		MUL TEMP[0], IN[0], CONST[0][2].xxxx
		LODQ OUT[0], TEMP[0], SAMP[1], 2D`, []string{"3,2 -> f[2 3]"}},
}

func TestVertexPrograms(t *testing.T) {
	onEachBackend(t, func(t *testing.T, backend shader.Backend) {
		for _, p := range vertexPrograms {
			var inputs []uint32
			for _, r := range p.runs {
				inputs = append(inputs, parseVector(r).words()...)
			}
			got := run(t, newShader(t, backend, "VERT\nDCL IN[0]", p), len(p.runs), inputs)[0]
			for i, r := range p.runs {
				_, want, _ := strings.Cut(r, "->")
				if wrong := parseVector(want).mismatch(got[4*i:]); wrong != "" {
					t.Errorf("%s: %s: %s", p.name, r, wrong)
				}
			}
		}
	})
}

func TestFragmentPrograms(t *testing.T) {
	onEachBackend(t, func(t *testing.T, backend shader.Backend) {
		for _, p := range fragmentPrograms {
			picture := &shader.FloatImage{Pix: slices.Repeat([]float32{9}, 8*4*4), Stride: 8 * 4, Rect: image.Rect(0, 0, 8, 4)}
			if err := newShader(t, backend, "FRAG\nDCL IN[0], POSITION, LINEAR", p).Render(t.Context(), picture); err != nil {
				t.Fatal(err)
			}
			for _, r := range p.runs {
				var x, y int
				if _, err := fmt.Sscanf(r, "%d,%d", &x, &y); err != nil {
					t.Fatal(err)
				}
				got := make([]uint32, 4)
				for c := range got {
					got[c] = math.Float32bits(picture.Pix[y*picture.Stride+4*x+c])
				}
				_, want, _ := strings.Cut(r, "->")
				if wrong := parseVector(want).mismatch(got); wrong != "" {
					t.Errorf("%s: %s: %s", p.name, r, wrong)
				}
			}
		}
	})
}
