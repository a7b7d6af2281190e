package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/shader"
)

var backends = map[string]shader.Backend{"native": shader.Native, "llvm": shader.LLVM, "interp": shader.Interpreter}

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
	if err := checkSize(r.size.X, r.size.Y); err != nil {
		return fmt.Errorf("want WxH: %w", err)
	}
	return nil
}

// A uniformFlag is one use of -uniform or -const.
type uniformFlag struct {
	name      string
	values    []string
	droppable bool // compilers drop the constants that a shader does not use, so it is no fault to give one
}

func (r *rendering) parseConst(text string) error {
	index, list, _ := strings.Cut(text, "=")
	n, err := strconv.Atoi(index)
	if err != nil || n < 0 || strings.Count(list, ",") > 3 {
		return errors.New("want I=x,y,z,w")
	}
	return r.addUniform(uniformFlag{name: fmt.Sprintf("CONST[0][%d]", n), droppable: true}, list)
}

func (r *rendering) parseUniform(text string) error {
	name, list, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return errors.New("want NAME=VALUE, with commas between several values")
	}
	return r.addUniform(uniformFlag{name: name}, list)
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

func (u uniformFlag) set(s *shader.Shader, warns bool) error {
	v, err := s.Uniform(u.name)
	if err != nil && u.droppable {
		if warns {
			warn("-const has no effect: the shader does not declare %s", u.name)
		}
		return nil
	} else if err != nil {
		return err
	}
	bits := make([]uint64, len(u.values))
	for k, text := range u.values {
		if bits[k], err = encode(text, gpu.Type(v.Type)); err != nil {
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
	switch text {
	case "true":
		text = "1"
	case "false":
		text = "0"
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil && !math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	bits, ok := t.Encode(x)
	if !ok {
		return 0, fmt.Errorf("%s is not a value of type %v", text, t)
	}
	return bits, nil
}
