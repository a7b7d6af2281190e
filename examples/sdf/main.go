// Sdf draws a shape that is given as a signed distance function, by compiling that function.
//
// Usage:
//
//	sdf [-backend native|llvm|interp] [-size N] [-threads N] [-o OUT.png] FILE.vm
//
// It evaluates the whole function at the centre of every pixel of the square from -1 to 1, and prints
// how many pixels are inside the shape and how long that took. The file rings.vm shows the format.
package main

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"time"

	"github.com/weftsimd/weft"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "sdf:", err)
		os.Exit(1)
	}
}

const maxSize = 1 << 15

func run(args []string, out io.Writer) error {
	flags := flag.NewFlagSet("sdf", flag.ExitOnError)
	var backend weft.Backend
	flags.TextVar(&backend, "backend", weft.Native, "the back end: native, llvm or interp")
	size := flags.Int("size", 1024, "the width and height in pixels")
	threads := flags.Int("threads", 1, "how many goroutines draw")
	output := flags.String("o", "", "write the picture to this PNG `file`")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() != 1:
		return errors.New("usage: sdf [-backend native|llvm|interp] [-size N] [-threads N] [-o OUT.png] FILE.vm")
	case *size < 1 || *size > maxSize:
		return fmt.Errorf("-size must be from 1 to %d", maxSize)
	case *threads < 1:
		return errors.New("-threads must be at least 1")
	}
	text, err := os.ReadFile(flags.Arg(0))
	if err != nil {
		return err
	}
	shape, err := parse(flags.Arg(0), string(text))
	if err != nil {
		return err
	}

	start := time.Now()
	f, err := compile(shape, backend)
	if err != nil {
		return err
	}
	compiled := time.Now()
	picture, inside := draw(f, *size, *threads)
	drawn := time.Now()

	if *output != "" {
		if err := save(*output, picture); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(out, "backend=%v ops=%d\ninside=%d compile_ms=%.2f frame_ms=%.2f\n",
		f.Backend(), len(shape), inside, compiled.Sub(start).Seconds()*1000, drawn.Sub(compiled).Seconds()*1000)
	return err
}

func save(name string, picture image.Image) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, picture), file.Close())
}
