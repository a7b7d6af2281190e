package shader_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"log"
	"os"

	"github.com/weftsimd/weft/shader"
)

func Example() {
	module, err := os.ReadFile("../examples/shaders/lake.spv")
	if err != nil {
		log.Fatal(err)
	}
	s, err := shader.Compile("lake.spv", module, nil)
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(s.Set("iResolution", 32, 16, 1), s.Set("iTime", 1.5)); err != nil {
		log.Fatal(err)
	}
	picture := image.NewRGBA(image.Rect(0, 0, 32, 16))
	if err := s.Render(context.Background(), picture); err != nil {
		log.Fatal(err)
	}
	sky := picture.RGBAAt(0, 0)
	fmt.Println("the sky is blue:", sky.B > max(sky.R, sky.G))
	// Output: the sky is blue: true
}

func ExampleFromGLSL() {
	const ramp = `
void mainImage(out vec4 colour, vec2 place) {
	colour = vec4(place / iResolution.xy, 0, 1);
}`
	module, err := shader.FromGLSL(context.Background(), "ramp.glsl", []byte(ramp))
	if err != nil {
		log.Fatal(err)
	}
	s, err := shader.Compile("ramp.glsl", module, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, u := range s.Uniforms() {
		fmt.Println(u.Name, u.Type, u.Len)
	}
}

func ExampleShader_Uniform() {
	s, err := shader.Compile("table.tgsi", []byte("VERT\nDCL CONST[0][0..7]\nEND"), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Uniform("CONST[0][5]"))
	_, err = s.Uniform("time")
	fmt.Println(err)
	// Output:
	// {CONST[0][5] untyped 4 3} <nil>
	// table.tgsi has no uniform "time"; it has CONST[0]
}

func ExampleShader_Render() {
	const ramp = `
FRAG
DCL IN[0], POSITION
DCL OUT[0], COLOR
DCL CONST[0][0..1]
MAD OUT[0], IN[0], CONST[0][0], CONST[0][1]
END`
	s, err := shader.Compile("ramp.tgsi", []byte(ramp), nil)
	if err != nil {
		log.Fatal(err)
	}
	if err := s.Set("CONST[0]", 1.0/640, 1.0/480, 0, 0, 0, 0, 0.2, 1); err != nil {
		log.Fatal(err)
	}
	picture := image.NewNRGBA(image.Rect(0, 0, 640, 480))
	if err := s.Render(context.Background(), picture); err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.At(0, 0), picture.At(639, 240))
	// Output: {0 0 51 255} {255 128 51 255}
}

func ExampleShader_Run() {
	const move = `
VERT
DCL IN[0]
DCL OUT[0], POSITION
DCL CONST[0]
ADD OUT[0], IN[0], CONST[0]
END`
	s, err := shader.Compile("move.tgsi", []byte(move), nil)
	if err != nil {
		log.Fatal(err)
	}
	if err := s.Set("CONST[0][0]", 10, 20, 30, 0); err != nil {
		log.Fatal(err)
	}
	points, moved := []float32{0, 0, 0, 1, 1, 2, 3, 1}, make([]float32, 8)
	in := map[string]shader.Array{"IN[0]": shader.ArrayOf(points)}
	out := map[string]shader.Array{"OUT[0]": shader.ArrayOf(moved)}
	if err := s.Run(context.Background(), 2, in, out); err != nil {
		log.Fatal(err)
	}
	fmt.Println(moved)
	// Output: [10 20 30 1 11 22 33 1]
}

func ExampleNewTexture() {
	const stretch = `
FRAG
DCL IN[0], GENERIC[0]
DCL OUT[0], COLOR
DCL SAMP[0]
TEX OUT[0], IN[0], SAMP[0], 2D
END`
	s, err := shader.Compile("stretch.tgsi", []byte(stretch), nil)
	if err != nil {
		log.Fatal(err)
	}
	small := image.NewGray(image.Rect(0, 0, 2, 1))
	small.SetGray(1, 0, color.Gray{Y: 200})
	texture, err := shader.NewTexture(small, shader.Linear, shader.Clamp)
	if err != nil {
		log.Fatal(err)
	}
	if err := s.SetTexture("SAMP[0]", texture); err != nil {
		log.Fatal(err)
	}
	large := image.NewGray(image.Rect(0, 0, 4, 1))
	if err := s.Render(context.Background(), large); err != nil {
		log.Fatal(err)
	}
	fmt.Println(large.Pix)
	// Output: [0 50 150 200]
}

func ExampleCompile_error() {
	_, err := shader.Compile("bad.tgsi", []byte("FRAG\nDCL OUT[0]\nMOV OUT[0], TEMP[3]\nEND"), nil)
	fmt.Println(err)
	// Output: bad.tgsi:3:13: TEMP[3] is not declared
}
