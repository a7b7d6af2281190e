package gpu

import (
	"context"
	"math"
	"unsafe"
)

// A Picture is memory to draw in, with its top row first. A pixel is red, green, blue and alpha.
type Picture struct {
	Width, Height int // at most MaxSide
	Stride        int // in channels

	// One of these holds the pixels.
	Bytes  []uint8
	Floats []float32

	// Kept, if it is not nil, is set for each pixel that is drawn. It has no gaps between its rows.
	Kept []bool
}

// positions returns the input planes for a strip of which so much is in the picture. The pixels that
// pad it repeat real ones, so that they cannot loop for longer, unless a quad needs them.
func positions(width, height int, quads bool) []plane {
	if quads {
		width, height = width+width%2, height+height%2
	}
	planes := make([]plane, rowPlane+1)
	for y := range blockSide {
		for x := range stripWidth {
			planes[columnPlane][inStrip(x, y)] = math.Float32bits(float32(min(x, width-1)))
			planes[rowPlane][inStrip(x, y)] = math.Float32bits(float32(min(y, height-1)))
		}
	}
	return planes
}

// inStrip returns the number of a pixel in its batch.
func inStrip(x, y int) int { return x/blockSide*blockSize + y*blockSide + x%blockSide }

// Draw runs a fragment shader for each pixel. Those that it discards stay as they are.
func (p *Program) Draw(ctx context.Context, pic Picture) error {
	across := ceilDiv(pic.Width, stripWidth)
	return p.deal(ctx, across*ceilDiv(pic.Height, blockSide), pic.Floats != nil, func(w *worker) func(int) bool {
		w.args.width, w.args.height = float32(pic.Width), float32(pic.Height)
		in, out := map[[2]int][]plane{}, make([]plane, fragmentPlanes)
		return func(batch int) bool {
			left, top := batch%across*stripWidth, batch/across*blockSide
			width, height := min(stripWidth, pic.Width-left), min(blockSide, pic.Height-top)
			size := [2]int{width, height}
			if in[size] == nil {
				in[size] = positions(width, height, w.quads)
			}
			w.args.left, w.args.top = float32(left), float32(top)
			if p.Discards {
				clear(out[keptPlane][:])
			}
			if !w.shade(ceilDiv(width, blockSide)*blockSize, in[size], out) {
				return false
			}
			for y := range height {
				pic.copyRow(out, p.Discards, left, top, y, width)
			}
			return true
		}
	})
}

const channels = 4 // of a pixel

// A blockRow is one row of a block, with a byte for each channel.
type blockRow = [blockSide * channels]byte

// copyBlocks copies row y of a strip's blocks to the bytes of some pixels, and returns how many
// pixels that made. It stops at a block that has a discarded pixel there, or that the edge cuts.
func copyBlocks(to []byte, out []plane, discards bool, y int) int {
	const rowsInStrip = batchSize / blockSide
	n := len(to) / len(blockRow{})
	if discards {
		kept := (*[rowsInStrip][blockSide]uint32)(unsafe.Pointer(&out[keptPlane]))
		for k := range n {
			if row := &kept[k*blockSide+y]; row[0]&row[1]&row[2]&row[3] == 0 {
				n = k
				break
			}
		}
	}
	from := (*[rowsInStrip]blockRow)(unsafe.Pointer(&out[0]))
	rows := unsafe.Slice((*blockRow)(unsafe.Pointer(unsafe.SliceData(to))), n)
	for k := range rows {
		rows[k] = from[uint(k*blockSide+y)%rowsInStrip] // which spares a check of bounds
	}
	return n * blockSide
}

// copyRow copies row y of a strip into the picture.
func (pic *Picture) copyRow(out []plane, discards bool, left, top, y, width int) {
	start, x := (top+y)*pic.Stride+left*channels, 0
	if pic.Bytes != nil && pic.Kept == nil && width >= blockSide {
		x = copyBlocks(pic.Bytes[start:][:width*channels], out, discards, y)
	}
	for ; x < width; x++ {
		i, at := inStrip(x, y), start+x*channels
		switch {
		case discards && out[keptPlane][i] == 0:
			continue
		case pic.Bytes != nil:
			*(*[channels]byte)(pic.Bytes[at:]) = [channels]byte(asBytes(out[0][i:]))
		default:
			for c := range channels {
				pic.Floats[at+c] = math.Float32frombits(out[c][i])
			}
		}
		if pic.Kept != nil {
			pic.Kept[(top+y)*pic.Width+left+x] = true
		}
	}
}
