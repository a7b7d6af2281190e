// Package animation makes a looping GIF, one frame at a time.
//
// Each frame has its own palette, found by cutting its colours in two again and again, and is
// compressed as it arrives. So a long animation takes no more memory than its file.
package animation

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"math"
)

// The rates that a GIF can have, in frames a second. Viewers slow down any that is faster.
const (
	MinRate = 0.01
	MaxRate = 50
)

const maxBytes = 1 << 30

// A Film is the frames so far.
type Film struct {
	rate   float64
	frames int
	file   []byte // without its trailer
	*quantiser
}

// New starts a film of that many frames a second.
func New(rate float64) *Film { return &Film{rate: rate, quantiser: new(quantiser)} }

// The parts of a GIF that surround its frames.
const (
	headerBytes = 13 // if it has no palette of its own
	loopForEver = "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	trailer     = 0x3b
)

// Add appends a frame, ignoring its alpha. All must have the same bounds, which start at (0, 0).
func (f *Film) Add(picture *image.RGBA) error {
	// Delays are in whole hundredths of a second, so they vary to keep time.
	shownAt := func(frame int) int { return int(math.Round(100 * float64(frame) / f.rate)) }
	var alone bytes.Buffer
	frame := gif.GIF{Image: []*image.Paletted{f.reduce(picture)}, Delay: []int{shownAt(f.frames+1) - shownAt(f.frames)}}
	if err := gif.EncodeAll(&alone, &frame); err != nil {
		return err
	}
	if f.frames++; f.frames == 1 {
		f.file = append(append(f.file, alone.Bytes()[:headerBytes]...), loopForEver...)
	}
	if len(f.file)+alone.Len() > maxBytes {
		return fmt.Errorf("at frame %d, the GIF passes the limit of %d MiB", f.frames, maxBytes>>20)
	}
	f.file = append(f.file, alone.Bytes()[headerBytes:alone.Len()-1]...)
	return nil
}

// Bytes returns the file. It is valid until the next frame is added.
func (f *Film) Bytes() []byte { return append(f.file, trailer) }
