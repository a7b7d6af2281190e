package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/dialect"
	"github.com/weftsimd/weft/internal/explain"
	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/spirv"
	"github.com/weftsimd/weft/shader"
)

// oneShader returns the first argument, and parses the flags that follow it.
func oneShader(flags *flag.FlagSet, args []string) (string, error) {
	if len(args) == 0 {
		return "", usageError("name a shader")
	}
	switch err := flags.Parse(args[1:]); {
	case errors.Is(err, flag.ErrHelp):
		return "", err
	case err != nil:
		return "", usageError(err.Error())
	case flags.NArg() > 0:
		return "", usageError(fmt.Sprintf("there can be only one shader, not both %s and %s", args[0], flags.Arg(0)))
	}
	return args[0], nil
}

// readShader returns what a file holds, and what to compile.
func readShader(ctx context.Context, path string) (source, code []byte, err error) {
	if source, err = readSource(path); err == nil {
		code, err = compilable(ctx, path, source)
	}
	return source, code, err
}

func readSource(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, gpu.MaxSource+1)) // one byte too many is enough for a reader to refuse it
}

// compilable returns source itself, or the module that is made from GLSL.
func compilable(ctx context.Context, path string, source []byte) ([]byte, error) {
	if dialect.Of(path, source) != dialect.GLSL {
		return source, nil
	}
	return shader.FromGLSL(ctx, path, source)
}

func explainShader(path string, tier *backend.Tier) (*explain.Explanation, error) {
	source, code, err := readShader(context.Background(), path)
	if err != nil {
		return nil, err
	}
	module, err := dialect.Read(path, code)
	if err != nil {
		return nil, err
	}
	if spirv.Is(source) {
		return explain.Shader(module, spirv.Listing(source), tier)
	}
	return explain.Shader(module, gpu.Text(source), tier)
}

// emitModule prints the SPIR-V of a shader.
func emitModule(path string) error {
	if path == "" {
		return usageError("-emit spv needs a shader in GLSL")
	}
	_, code, err := readShader(context.Background(), path)
	switch {
	case err != nil:
		return err
	case !spirv.Is(code):
		return fmt.Errorf("%s is not GLSL, so there is no SPIR-V to emit", path)
	case isTerminal(os.Stdout):
		return usageError("SPIR-V is not text: redirect the output to a file")
	}
	_, err = os.Stdout.Write(code)
	return err
}
