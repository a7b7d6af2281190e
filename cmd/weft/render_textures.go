package main

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for textures, like the formats that are also written
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/shader"
)

var (
	filters = map[string]shader.Filter{"nearest": shader.Nearest, "linear": shader.Linear, "mipmap": shader.Mipmap}
	wraps   = map[string]shader.Wrap{"repeat": shader.Repeat, "clamp": shader.Clamp, "mirror": shader.Mirror}
)

// A textureFlag is one use of -texture.
type textureFlag struct {
	key    string // a name, or the unit
	unit   int    // -1 for a name
	path   string
	filter shader.Filter
	wrap   shader.Wrap

	texture *shader.Texture // once it is loaded
	size    image.Point
}

func (r *rendering) parseTexture(text string) error {
	key, path, _ := strings.Cut(text, "=")
	unit, err := strconv.Atoi(key)
	if key == "" || path == "" || unit < 0 || unit >= gpu.MaxTextures {
		return fmt.Errorf("want N=FILE or NAME=FILE, with N from 0 to %d", gpu.MaxTextures-1)
	} else if err != nil {
		unit = -1
	}
	// The options are taken from the end, as a file's name may have commas too.
	t := &textureFlag{key: key, unit: unit, path: path}
	for comma := strings.LastIndex(path, ","); comma >= 0; comma = strings.LastIndex(t.path, ",") {
		option := strings.ToLower(t.path[comma+1:])
		if filter, ok := filters[option]; ok {
			t.filter = filter
		} else if wrap, ok := wraps[option]; ok {
			t.wrap = wrap
		} else if _, err := os.Stat(t.path); err != nil && !strings.Contains(option, ".") {
			return fmt.Errorf("%q is not nearest, linear, mipmap, repeat, clamp or mirror", option)
		} else {
			break
		}
		t.path = t.path[:comma]
	}
	r.textures = append(r.textures, t)
	return nil
}

// checkSize bounds the memory that a flag can ask for, or a small file that claims to be a huge picture.
func checkSize(width, height int) error {
	const maxPixels = 1 << 26
	if min(width, height) < 1 || max(width, height) > gpu.MaxSide || width*height > maxPixels {
		return fmt.Errorf("a picture must have each side from 1 to %d, and at most %d pixels", gpu.MaxSide, maxPixels)
	}
	return nil
}

func (t *textureFlag) load() error {
	f, err := os.Open(t.path)
	if err != nil {
		return err
	}
	defer f.Close()
	var header strings.Builder
	c, _, err := image.DecodeConfig(io.TeeReader(f, &header))
	var img image.Image
	if err == nil {
		if err := checkSize(c.Width, c.Height); err != nil {
			return fmt.Errorf("%s is %dx%d, but %w", t.path, c.Width, c.Height, err)
		}
		img, _, err = image.Decode(bufio.NewReader(io.MultiReader(strings.NewReader(header.String()), f)))
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read as a PNG, JPEG or GIF: %w", t.path, err)
	}
	t.size = img.Bounds().Size()
	t.texture, err = shader.NewTexture(img, t.filter, t.wrap)
	return err
}

// numberedNames are how TGSI and Shadertoy number their textures.
var numberedNames = []string{"SAMP[%d]", "iChannel%d"}

// name returns which of a shader's textures is meant. Those with no numbers in their names are counted in order.
func (t *textureFlag) name(used []string) (string, bool) {
	if t.unit < 0 {
		return t.key, true
	}
	numbered := false
	for _, name := range used {
		for _, format := range numberedNames {
			var unit int
			if _, err := fmt.Sscanf(name, format, &unit); err == nil && name == fmt.Sprintf(format, unit) {
				if numbered = true; unit == t.unit {
					return name, true
				}
			}
		}
	}
	if numbered || t.unit >= len(used) {
		return "", false
	}
	return used[t.unit], true
}

func (r *rendering) setTextures(s *shader.Shader) (err error) {
	used, unset := s.Textures(), s.Textures()
	for _, t := range r.textures {
		if t.unit >= 0 {
			setStandard(s, fmt.Sprintf("iChannelResolution[%d]", t.unit), float64(t.size.X), float64(t.size.Y), 1)
		}
		name, ok := t.name(used)
		if !ok { // compilers drop the textures that a shader does not use, so it is no fault to give one
			warn("-texture %s has no effect: the shader uses %s", t.key, gpu.List(used))
			continue
		}
		err = errors.Join(err, s.SetTexture(name, t.texture))
		unset = slices.DeleteFunc(unset, func(other string) bool { return other == name })
	}
	for _, name := range unset {
		if err == nil {
			warn("%s is black, since no -texture gives it", name)
		}
	}
	return err
}
