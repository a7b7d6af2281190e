package pixels

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"testing"
)

func Example() {
	img := image.NewRGBA(image.Rect(0, 0, 16, 16))
	img.SetRGBA(3, 5, color.RGBA{100, 100, 100, 255})

	Sepia(img.Pix, img.Pix)
	fmt.Println(img.RGBAAt(3, 5))
	Brighten(img.Pix, 130)
	fmt.Println(img.RGBAAt(3, 5))
	// Output:
	// {135 120 94 255}
	// {255 250 224 255}
}

func TestKnownValues(t *testing.T) {
	pix := []uint8{255, 255, 255, 255, 0, 0, 0, 7, 9}
	Sepia(pix, pix)
	if want := []uint8{255, 255, 240, 255, 0, 0, 0, 7, 9}; !bytes.Equal(pix, want) {
		t.Errorf("Sepia wrote %v, want %v", pix, want)
	}
	pix = []uint8{0, 244, 245, 246}
	Brighten(pix, 10)
	if want := []uint8{10, 254, 255, 255}; !bytes.Equal(pix, want) {
		t.Errorf("Brighten wrote %v, want %v", pix, want)
	}
}

func noise(n int) []uint8 {
	pix := make([]uint8, n)
	rand.NewChaCha8([32]byte{byte(n)}).Read(pix)
	return pix
}

func TestAgainstPlainGo(t *testing.T) {
	for n := range 600 {
		got, want := make([]uint8, n), make([]uint8, n)
		Sepia(got, noise(n))
		sepia(want, noise(n))
		if !bytes.Equal(got, want) {
			t.Fatalf("Sepia wrote %v, want %v", got, want)
		}
		Brighten(got, uint8(n))
		brighten(want, uint8(n))
		if !bytes.Equal(got, want) {
			t.Fatalf("Brighten wrote %v, want %v", got, want)
		}
	}
}

const tile = 64 * 64 * 4

func BenchmarkBrighten(b *testing.B) {
	src, pix := noise(tile), make([]uint8, tile)
	for b.Loop() {
		copy(pix, src) // or the tile would soon be white
		Brighten(pix, 40)
	}
}

func BenchmarkSepia(b *testing.B) {
	src, dst := noise(tile), make([]uint8, tile)
	for b.Loop() {
		Sepia(dst, src)
	}
}
