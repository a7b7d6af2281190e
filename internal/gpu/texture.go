package gpu

import (
	"fmt"
	"math"
	"math/bits"
)

// A Filter says which texels make a sample.
type Filter uint8

// The filters.
const (
	Linear Filter = iota
	Nearest
	Mipmap
)

// A Wrap says what lies beyond a texture's edges.
type Wrap uint8

// The wraps.
const (
	Repeat Wrap = iota
	Clamp
	Mirror
)

// A Sampler is what is compiled in about a texture. Its size is not.
type Sampler struct {
	Filter Filter
	Wrap   Wrap
	Float  bool // a texel is four floats; otherwise it is one word, with red in the low byte
}

func (s Sampler) texelWords() int {
	if s.Float {
		return 4
	}
	return 1
}

// MaxSide is the most that a texture or a picture may be wide or high.
const MaxSide = 1 << 14

// A texture's words start with a header. Its levels follow, each with its bottom row first, and with a
// border of one texel that holds what the wrap would find there. So only a sample's position has to
// be wrapped, and the four texels around it are always neighbours in memory.
const (
	widthWord = iota
	heightWord
	lastLevelWord
	startWords  // for each level, where its texel (0, 0) is
	maxLevels   = 16
	headerWords = startWords + maxLevels
)

// A Texture is a picture, ready to be sampled. It never changes.
type Texture struct {
	Sampler
	words []uint32
}

// A level is a mip level, while it is being made.
type level struct {
	words                []uint32 // the texture's
	start, width, height int
	texelWords           int
}

func (l level) at(x, y int) int { return l.start + (y*(l.width+2)+x)*l.texelWords }

func (l level) texel(x, y int) []uint32 { return l.words[l.at(x, y):][:l.texelWords] }

// NewTexture makes a texture. It calls fill for the words of each row, counting from the bottom.
func NewTexture(width, height int, s Sampler, fill func(y int, row []uint32)) (*Texture, error) {
	if min(width, height) < 1 || max(width, height) > MaxSide {
		return nil, fmt.Errorf("a texture cannot be %dx%d: each side must be from 1 to %d", width, height, MaxSide)
	}
	levels := make([]level, 1)
	if s.Filter == Mipmap {
		levels = make([]level, bits.Len(uint(max(width, height))))
	}
	size := headerWords
	for i := range levels {
		l := level{width: max(width>>i, 1), height: max(height>>i, 1), texelWords: s.texelWords()}
		l.start = size - l.at(-1, -1)
		levels[i], size = l, l.at(-1, l.height+1)
	}
	words := make([]uint32, size)
	words[widthWord], words[heightWord], words[lastLevelWord] = uint32(width), uint32(height), uint32(len(levels)-1)
	for i := range levels {
		l := &levels[i]
		l.words, words[startWords+i] = words, uint32(l.start)
		for y := range l.height {
			if i == 0 {
				fill(y, words[l.at(0, y):l.at(width, y)])
			} else {
				l.shrinkRow(y, levels[i-1], s.Float)
			}
		}
		l.fillBorder(s.Wrap)
	}
	return &Texture{s, words}, nil
}

// shrinkRow makes each texel of a row the mean of the four that lie around its centre in the larger level.
func (l level) shrinkRow(y int, larger level, float bool) {
	around := func(k, size, largerSize int) (int, int) {
		first := ((2*k+1)*largerSize - size) / (2 * size)
		return first, min(first+1, largerSize-1)
	}
	y0, y1 := around(y, l.height, larger.height)
	for x := range l.width {
		x0, x1 := around(x, l.width, larger.width)
		p, q, r, s := larger.texel(x0, y0), larger.texel(x1, y0), larger.texel(x0, y1), larger.texel(x1, y1)
		for c := range 4 {
			if f := math.Float32frombits; float {
				l.texel(x, y)[c] = math.Float32bits((f(p[c]) + f(q[c]) + (f(r[c]) + f(s[c]))) / 4)
				continue
			}
			channel := func(texel []uint32) uint32 { return texel[0] >> (8 * c) & 0xff }
			l.texel(x, y)[0] |= (channel(p) + channel(q) + channel(r) + channel(s) + 2) / 4 << (8 * c)
		}
	}
}

func (l level) fillBorder(wrap Wrap) {
	left, right, bottom, top := 0, l.width-1, 0, l.height-1
	if wrap == Repeat {
		left, right, bottom, top = right, left, top, bottom
	}
	for y := range l.height {
		copy(l.texel(-1, y), l.texel(left, y))
		copy(l.texel(l.width, y), l.texel(right, y))
	}
	row := func(y int) []uint32 { return l.words[l.at(-1, y):l.at(-1, y+1)] }
	copy(row(-1), row(bottom))
	copy(row(l.height), row(top))
}

// unset is what a shader samples until it is given a texture: opaque black.
var unset, _ = NewTexture(1, 1, Sampler{}, func(_ int, row []uint32) { row[0] = 0xff << 24 })
