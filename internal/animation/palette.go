package animation

import (
	"cmp"
	"image"
	"image/color"
	"slices"
)

const (
	paletteSize = 256
	channels    = 3
	keptBits    = 6 // of each channel, in a cell of the colour cube
	cells       = 1 << (channels * keptBits)
)

// A quantiser holds the tables that each frame needs.
type quantiser struct {
	used    [cells]int32 // a cell's place among those that the frame uses, plus one
	nearest [cells]int16 // its place in the palette, plus one
}

func cellOf(c [channels]int) (cell int) {
	for _, x := range c {
		cell = cell<<keptBits | x>>(8-keptBits)
	}
	return cell
}

// A cluster is some pixels, whose colours are summed.
type cluster struct {
	pixels int64
	sum    [channels]int64
}

func (c cluster) mean(channel int) float64 { return float64(c.sum[channel]) / float64(c.pixels) }

// A box is the cells that share an entry of the palette.
type box struct {
	cluster
	cells  []cluster
	widest int     // the channel that varies most
	spread float64 // its squared error
}

func newBox(cells []cluster) box {
	b := box{cells: cells}
	for _, c := range cells {
		b.pixels += c.pixels
		for k, x := range c.sum {
			b.sum[k] += x
		}
	}
	for k := range channels {
		spread := 0.0
		for _, c := range cells {
			off := c.mean(k) - b.mean(k)
			spread += float64(c.pixels) * off * off
		}
		if spread > b.spread {
			b.widest, b.spread = k, spread
		}
	}
	return b
}

// split cuts a box that has some spread at its mean.
func (b box) split() (box, box) {
	low := 0
	for i, c := range b.cells {
		if c.mean(b.widest) < b.mean(b.widest) {
			b.cells[i], b.cells[low], low = b.cells[low], c, low+1
		}
	}
	low = min(max(low, 1), len(b.cells)-1)
	return newBox(b.cells[:low]), newBox(b.cells[low:])
}

func colourAt(picture *image.RGBA, x, y int) [channels]int {
	p := picture.Pix[picture.PixOffset(x, y):]
	return [channels]int{int(p[0]), int(p[1]), int(p[2])}
}

func (q *quantiser) palette(picture *image.RGBA) (palette [][channels]int) {
	var used []cluster
	clear(q.used[:])
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			colour := colourAt(picture, x, y)
			place := &q.used[cellOf(colour)]
			if *place == 0 {
				used = append(used, cluster{})
				*place = int32(len(used))
			}
			c := &used[*place-1]
			c.pixels++
			for k, x := range colour {
				c.sum[k] += int64(x)
			}
		}
	}
	boxes := []box{newBox(used)}
	for len(boxes) < paletteSize {
		slices.SortStableFunc(boxes, func(x, y box) int { return cmp.Compare(y.spread, x.spread) })
		if boxes[0].spread == 0 {
			break
		}
		low, high := boxes[0].split()
		boxes = append(boxes[1:], low, high)
	}
	for _, b := range boxes {
		palette = append(palette, [channels]int{int(b.mean(0) + 0.5), int(b.mean(1) + 0.5), int(b.mean(2) + 0.5)})
	}
	return palette
}

// dither is added to each channel, by a pixel's place. Unlike diffused error, it stays still from frame to frame.
var dither = [4][4]int{{-4, 0, -3, 1}, {2, -2, 3, -1}, {-2, 2, -3, 1}, {4, 0, 3, -1}}

// reduce returns a picture in the 256 colours that suit it.
func (q *quantiser) reduce(picture *image.RGBA) *image.Paletted {
	palette, out := q.palette(picture), image.NewPaletted(picture.Rect, nil)
	for _, c := range palette {
		out.Palette = append(out.Palette, color.RGBA{uint8(c[0]), uint8(c[1]), uint8(c[2]), 0xff})
	}
	clear(q.nearest[:])
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			colour := colourAt(picture, x, y)
			for k := 0; len(palette) == paletteSize && k < channels; k++ {
				colour[k] = min(max(colour[k]+dither[y%4][x%4], 0), 0xff)
			}
			place := &q.nearest[cellOf(colour)]
			if *place == 0 {
				*place = int16(closest(palette, colour) + 1)
			}
			out.Pix[y*out.Stride+x] = uint8(*place - 1)
		}
	}
	return out
}

func closest(palette [][channels]int, colour [channels]int) (best int) {
	least := -1
	for i, c := range palette {
		r, g, b := c[0]-colour[0], c[1]-colour[1], c[2]-colour[2]
		if distance := r*r + g*g + b*b; least < 0 || distance < least {
			best, least = i, distance
		}
	}
	return best
}
