package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestTextureFormats saves one picture in each way, under a name that says nothing, and draws it through a texture.
func TestTextureFormats(t *testing.T) {
	const lookUp = "FRAG\nDCL IN[0], GENERIC[0]\nDCL OUT[0], COLOR\nDCL SAMP[0]\nTEX OUT[0], IN[0], SAMP[0], 2D\nEND\n"
	// Flat grey blocks of 16x16 are what every format keeps exactly.
	greys, bounds := color.Palette{color.Gray{0}, color.Gray{72}, color.Gray{160}, color.Gray{255}}, image.Rect(0, 0, 32, 32)
	want := image.NewPaletted(bounds, greys)
	for i := range want.Pix {
		want.Pix[i] = uint8(i/16%2 + i/512*2)
	}
	asJPEG := func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, &jpeg.Options{Quality: 100}) }
	for name, c := range map[string]struct {
		picture draw.Image
		encode  func(io.Writer, image.Image) error
	}{
		"colour":         {image.NewNRGBA(bounds), png.Encode},
		"grey":           {image.NewGray(bounds), png.Encode},
		"palette":        {image.NewPaletted(bounds, greys), png.Encode},
		"colour 16 bits": {image.NewNRGBA64(bounds), png.Encode},
		"grey 16 bits":   {image.NewGray16(bounds), png.Encode},
		"colour JPEG":    {image.NewRGBA(bounds), asJPEG},
		"grey JPEG":      {image.NewGray(bounds), asJPEG},
		"GIF":            {image.NewPaletted(bounds, greys), func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) }},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			var saved bytes.Buffer
			draw.Draw(c.picture, bounds, want, image.Point{}, draw.Src)
			check(c.encode(&saved, c.picture))
			cmd := exec.Command("weft", "render", "shader", "-size", "32x32", "-texture", "0=texture,mipmap", "-o", "out.png")
			cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
			check(writeFiles(cmd.Dir, map[string][]byte{"shader": []byte(lookUp), "texture": saved.Bytes()}))
			check(cmd.Run())
			drawn, err := os.ReadFile(filepath.Join(cmd.Dir, "out.png"))
			check(err)
			got, err := png.Decode(bytes.NewReader(drawn))
			check(err)
			for i := range want.Pix {
				if x, y := i%32, i/32; got.At(x, y) != color.RGBAModel.Convert(want.At(x, y)) {
					t.Fatalf("pixel (%d, %d) is %v, want %v", x, y, got.At(x, y), want.At(x, y))
				}
			}
		})
	}
}
