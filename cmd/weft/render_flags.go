package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif"  // for textures
	_ "image/jpeg" // likewise
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/shader"
)

var (
	backends = map[string]shader.Backend{"native": shader.Native, "llvm": shader.LLVM, "interp": shader.Interpreter}
	filters  = map[string]shader.Filter{"nearest": shader.Nearest, "linear": shader.Linear, "mipmap": shader.Mipmap}
	wraps    = map[string]shader.Wrap{"repeat": shader.Repeat, "clamp": shader.Clamp, "mirror": shader.Mirror}
)

func (r *rendering) parseBackend(text string) error {
	var ok bool
	if r.options.Backend, ok = backends[text]; !ok {
		return errors.New("choose native, llvm or interp")
	}
	return nil
}

func (r *rendering) parseSize(text string) error {
	w, h, _ := strings.Cut(strings.ToLower(text), "x")
	r.size.X, _ = strconv.Atoi(w)
	r.size.Y, _ = strconv.Atoi(h)
	if min(r.size.X, r.size.Y) < 1 || max(r.size.X, r.size.Y) > gpu.MaxSide {
		return fmt.Errorf("want WxH, with each side from 1 to %d", gpu.MaxSide)
	}
	return nil
}

// A textureFlag is one use of -texture.
type textureFlag struct {
	unit   int
	path   string
	filter shader.Filter
	wrap   shader.Wrap
}

func (r *rendering) parseTexture(text string) error {
	unit, path, _ := strings.Cut(text, "=")
	n, err := strconv.Atoi(unit)
	if err != nil || n < 0 || n >= gpu.MaxTextures || path == "" {
		return fmt.Errorf("want N=FILE, with N from 0 to %d", gpu.MaxTextures-1)
	}
	// The options are taken from the end, as a file's name may have commas too.
	t := textureFlag{unit: n, path: path}
	for comma := strings.LastIndex(path, ","); comma >= 0; comma = strings.LastIndex(t.path, ",") {
		option := t.path[comma+1:]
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

// names returns what each language calls the texture.
func (t textureFlag) names() []string {
	return []string{fmt.Sprintf("SAMP[%d]", t.unit), fmt.Sprintf("iChannel%d", t.unit)}
}

func (t textureFlag) load() (*shader.Texture, error) {
	data, err := os.ReadFile(t.path)
	if err != nil {
		return nil, err
	}
	// A small file can claim to be a huge picture.
	if c, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && max(c.Width, c.Height) > gpu.MaxSide {
		return nil, fmt.Errorf("%s is %dx%d, and the limit for each side is %d", t.path, c.Width, c.Height, gpu.MaxSide)
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read as a PNG, JPEG or GIF: %w", t.path, err)
	}
	return shader.NewTexture(img, t.filter, t.wrap)
}

// A uniformFlag is one use of -uniform or -const.
type uniformFlag struct {
	name     string
	values   []string
	register int // for -const; otherwise -1
}

func (r *rendering) parseConst(text string) error {
	index, list, _ := strings.Cut(text, "=")
	n, err := strconv.Atoi(index)
	if err != nil || n < 0 || strings.Count(list, ",") > 3 {
		return errors.New("want I=x,y,z,w")
	}
	return r.addUniform(uniformFlag{name: fmt.Sprintf("CONST[0][%d]", n), register: n}, list)
}

func (r *rendering) parseUniform(text string) error {
	name, list, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return errors.New("want NAME=VALUE, with commas between several values")
	}
	return r.addUniform(uniformFlag{name: name, register: -1}, list)
}

func (r *rendering) addUniform(u uniformFlag, list string) error {
	for text := range strings.SplitSeq(list, ",") {
		text = strings.ToLower(strings.TrimSpace(text))
		if _, err := encode(text, gpu.Float64); err != nil {
			return err
		}
		u.values = append(u.values, text)
	}
	r.uniforms = append(r.uniforms, u)
	return nil
}

func (u uniformFlag) set(s *shader.Shader) error {
	all := s.Uniforms()
	i := slices.IndexFunc(all, func(v shader.Variable) bool {
		return v.Name == u.name || v.Count > 0 && strings.HasPrefix(u.name, v.Name+"[")
	})
	switch {
	case u.register >= 0 && (i < 0 || u.register >= all[i].Count):
		return nil // like a texture, a constant may have been dropped for being unused
	case i < 0:
		return s.Set(u.name) // which says that there is none
	}
	bits := make([]uint64, len(u.values))
	for k, text := range u.values {
		var err error
		if bits[k], err = encode(text, gpu.Type(all[i].Type)); err != nil {
			return fmt.Errorf("%s: %w", u.name, err)
		}
	}
	return s.SetBits(u.name, bits...)
}

// encode returns the bits of a value, written in lower case, as a t.
func encode(text string, t gpu.Type) (uint64, error) {
	if digits, raw := strings.CutPrefix(text, "0x"); raw {
		if bits, err := strconv.ParseUint(digits, 16, 64); err == nil {
			return bits, nil
		}
	}
	// A float64 would round the larger 64-bit integers.
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && t == gpu.Int64 {
		return uint64(n), nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && t == gpu.Uint64 {
		return n, nil
	}
	x, err := strconv.ParseFloat(strings.NewReplacer("true", "1", "false", "0").Replace(text), 64)
	if err != nil && !math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	bits, ok := t.Encode(x)
	if !ok {
		return 0, fmt.Errorf("%s is not a value of type %v", text, t)
	}
	return bits, nil
}
