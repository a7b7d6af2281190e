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

// setStandard sets as much of one of Shadertoy's inputs as the shader has. One that cannot take the
// values is something else of the same name.
func setStandard(s *shader.Shader, name string, values ...float64) {
	if v, err := s.Uniform(name); err == nil {
		_ = s.Set(name, values[:min(len(values), v.Len*max(v.Count, 1))]...)
	}
}

// setFrame sets the uniforms for a frame. The flags have the last word.
func (r *rendering) setFrame(s *shader.Shader, frame int) error {
	const sampleRate = 44100
	seconds := r.time + float64(frame)/r.rate
	setStandard(s, "iResolution", float64(r.size.X), float64(r.size.Y), 1)
	setStandard(s, "iTime", seconds)
	setStandard(s, "iTimeDelta", 1/r.rate)
	setStandard(s, "iFrame", float64(frame))
	setStandard(s, "iFrameRate", r.rate)
	setStandard(s, "iSampleRate", sampleRate)
	setStandard(s, "iChannelTime", seconds, seconds, seconds, seconds)
	setStandard(s, "iDate", 2000, 0, 1, seconds) // not today, so that a picture can be made again
	for _, u := range r.uniforms {
		if err := u.set(s, frame == 0); err != nil {
			return err
		}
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
