package tgsi_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/weftsimd/weft/shader"
)

// BenchmarkScaling shows how the cost of compiling follows the size of a shader.
func BenchmarkScaling(b *testing.B) {
	const (
		head = `FRAG
			DCL IN[0], POSITION, LINEAR
			DCL OUT[0], COLOR
			DCL SAMP[0]
			DCL TEMP[0..63], ARRAY(1)
			DCL TEMP[64..9999]
			DCL ADDR[0]
			IMM[0] FLT32 {0.5, 3, 100, 1}
			MOV TEMP[64], IN[0]
		`
		step = "MAD TEMP[64].xy, TEMP[64].yxxx, IN[0], IMM[0]\n"
		test = step + "FSNE TEMP[65].x, TEMP[64].xxxx, IMM[0].zzzz\n"
		load = "ARL ADDR[0].x, TEMP[64].xxxx\nADD TEMP[64].x, TEMP[ADDR[0].x](1), IN[0]\n"
		exit = test + "UIF TEMP[65].xxxx\nBRK\nENDIF\n"
	)
	// A shader is so many of open, each with a register of its own for @, and then so many of close.
	for _, kind := range []struct {
		name, before, open, close, after string
		size                             int
	}{
		{name: "straight", open: step, size: 3000},
		{name: "live", open: step + "MOV @, TEMP[64]\n", close: "ADD TEMP[64].xy, TEMP[64], @\n", size: 500},
		{name: "branches", open: test + "UIF TEMP[65].xxxx\nSIN TEMP[64].y, TEMP[64].xxxx\nELSE\n" + step + "ENDIF\n", size: 300},
		{name: "loops", open: "BGNLOOP\n" + exit + "ENDLOOP\n", size: 300},
		{name: "exits", before: "BGNLOOP\n", open: exit, after: "ENDLOOP\n", size: 300},
		{name: "discards", open: step + "KILL_IF TEMP[64].xxxx\n", size: 300},
		{name: "nested branches", open: test + "UIF TEMP[65].xxxx\n", close: "ELSE\n" + step + "ENDIF\n", size: 12},
		{name: "nested loops", open: "BGNLOOP\n" + exit, close: "ENDLOOP\n", size: 12},
		{name: "arrays", open: load + "MOV TEMP[ADDR[0].x+1](1).x, TEMP[64]\n", size: 300},
		{name: "textures", open: "TEX TEMP[64], TEMP[64], SAMP[0], 2D\n", size: 100},
	} {
		for _, n := range []int{kind.size, 10 * kind.size} {
			var source strings.Builder
			repeat := func(text string) {
				for i := range n {
					source.WriteString(strings.ReplaceAll(text, "@", fmt.Sprintf("TEMP[%d]", 66+i)))
				}
			}
			source.WriteString(head + kind.before)
			repeat(kind.open)
			repeat(kind.close)
			source.WriteString(kind.after + "MOV OUT[0], TEMP[64]\nEND\n")
			b.Run(fmt.Sprint(kind.name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					s, err := shader.Compile("test.tgsi", []byte(source.String()), nil)
					if err == nil { // a shader with a texture gets its code for the first frame
						err = s.Render(b.Context(), image.NewRGBA(image.Rect(0, 0, 1, 1)))
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
