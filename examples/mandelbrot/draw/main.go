// Draw writes a picture of the Mandelbrot set to a PNG file.
//
//	go run ./examples/mandelbrot/draw [-width pixels] file.png
package main

import (
	"bytes"
	"flag"
	"image/png"
	"log"
	"os"

	"github.com/weftsimd/weft/examples/mandelbrot"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("draw: ")
	width := flag.Int("width", 800, "the picture's width in `pixels`, from 16 to 16384")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: draw [-width pixels] file.png")
	}
	if *width < 16 || *width > 16384 {
		log.Fatalf("-width must be from 16 to 16384, not %d", *width)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, mandelbrot.Seahorses.Draw(*width, *width*3/8)); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(flag.Arg(0), file.Bytes(), 0o666); err != nil {
		log.Fatal(err)
	}
}
