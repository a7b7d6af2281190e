package mandelbrot

import (
	"fmt"
	"image/png"
	"os"
	"slices"
	"testing"
)

func Example() {
	const limit = 40
	steps := make([]int32, 40)
	for y := 4; y >= -4; y-- {
		EscapeRow(steps, -2, float32(y)/5, 1.0/16, limit)
		for _, n := range steps {
			fmt.Printf("%c", ".:+*#"[n*4/limit])
		}
		fmt.Println()
	}
	// Output:
	// ............................:###:.......
	// .......................*#:*########::*:.
	// ............:........:*###############::
	// ............:+#####+:###################
	// #####################################:..
	// ............:+#####+:###################
	// ............:........:*###############::
	// .......................*#:*########::*:.
	// ............................:###:.......
}

func TestKnownValues(t *testing.T) {
	steps := make([]int32, 6)
	EscapeRow(steps, -2, 0, 1, 50) // the points -2 to 3
	if want := []int32{50, 50, 50, 3, 2, 1}; !slices.Equal(steps, want) {
		t.Errorf("EscapeRow wrote %v, want %v", steps, want)
	}
}

func TestAgainstPlainGo(t *testing.T) {
	for n := range 200 {
		got, want := make([]int32, n), make([]int32, n)
		y, step := float32(n)/200, 3/float32(n+1)
		EscapeRow(got, -2, y, step, 100)
		escapeRow(want, -2, y, step, 100)
		if !slices.Equal(got, want) {
			t.Errorf("EscapeRow wrote %v, want %v", got, want)
		}
	}
}

func TestImageAgainstPlainGo(t *testing.T) {
	for _, w := range []int{0, 5, 301} { // only the last is worth splitting
		h := w * 2 / 3
		got, want := make([]int32, w*h), make([]int32, w*h)
		EscapeImage(got, w, h, -2, 1, 0.01, 100)
		escapeImage(want, w, h, -2, 1, 0.01, 100)
		if !slices.Equal(got, want) {
			t.Errorf("EscapeImage differs from the plain function at %d by %d", w, h)
		}
	}
}

func TestPictureIsCurrent(t *testing.T) {
	file, err := os.Open("mandelbrot.png")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	saved, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	size := saved.Bounds().Size()
	drawn := Seahorses.Draw(size.X, size.Y)
	for y := range size.Y {
		for x := range size.X {
			if got, want := drawn.At(x, y), saved.At(x, y); got != want {
				t.Fatalf("pixel (%d, %d) is %v, but %v in the file; to redraw it: go run ./draw mandelbrot.png", x, y, got, want)
			}
		}
	}
}

func BenchmarkEscapeRow(b *testing.B) {
	steps := make([]int32, 1024)
	for b.Loop() {
		EscapeRow(steps, -2, 0.3, 3.0/1024, 256)
	}
}

// To see it scale: go test -bench EscapeImage -cpu 1,2,4
func BenchmarkEscapeImage(b *testing.B) {
	const w, h = 1200, 800
	steps := make([]int32, w*h)
	for b.Loop() {
		EscapeImage(steps, w, h, -2, 1, 2.0/h, 256)
	}
}
