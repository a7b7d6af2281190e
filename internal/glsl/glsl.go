// Package glsl turns GLSL into SPIR-V with a compiler that is installed: glslangValidator or glslc.
//
// Those take only whole shaders in recent versions of the language. So the user's text goes between
// a head, which supplies what Shadertoy or an old version would have, and a tail. A #line directive
// after the head makes the compiler's messages, and the lines in the module, the user's own.
package glsl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gpu"
)

// A compiler is a program with the flags that it needs.
type compiler struct {
	name           string
	flags          []string
	openGL, vulkan string
}

var (
	glslangFlags = []string{"-g", "--auto-map-locations", "--auto-map-bindings"}
	compilers    = []compiler{
		{"glslangValidator", glslangFlags, "-G", "-V"},
		{"glslang", glslangFlags, "-G", "-V"},
		{"glslc", []string{"-g", "-fauto-map-locations", "-fauto-bind-uniforms"}, "--target-env=opengl", "--target-env=vulkan"},
	}
)

var errNoCompiler = errors.New("GLSL needs glslangValidator or glslc on PATH: install glslang-tools (Debian, Ubuntu), " +
	"glslang (Homebrew, Fedora, Arch) or the Vulkan SDK; SPIR-V and TGSI need nothing")

// Compile returns the module for a shader. Faults in the shader are a diag.Refusals.
func Compile(ctx context.Context, name string, source []byte) ([]byte, error) {
	if len(source) > gpu.MaxSource {
		return nil, diag.Refusals{{What: fmt.Sprintf("%s: the shader is larger than the limit of %d MiB", name, gpu.MaxSource>>20)}}
	}
	for _, c := range compilers {
		if path, err := exec.LookPath(c.name); err == nil {
			return c.compile(ctx, path, newUnit(name, gpu.Text(source)))
		}
	}
	return nil, errNoCompiler
}

// compile gives the module of the first version that takes the shader, or the complaints of the last.
func (c compiler) compile(ctx context.Context, path string, u *unit) (module []byte, err error) {
	for _, version := range u.versions() {
		if module, err = c.run(ctx, path, u, version); err == nil {
			break
		}
	}
	return module, err
}

func (c compiler) run(ctx context.Context, path string, u *unit, version int) ([]byte, error) {
	beside, err := filepath.Abs(filepath.Dir(u.name))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "weft-glsl-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	in, out, environment := "weft."+u.stage(), "weft.spv", c.openGL
	if u.isVulkan() {
		environment = c.vulkan
	}
	if err := os.WriteFile(filepath.Join(dir, in), []byte(u.whole(version)), 0o666); err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, path, append([]string{environment, "-I" + beside, in, "-o", out}, c.flags...)...)
	command.Dir, command.WaitDelay = dir, time.Second
	output, err := command.CombinedOutput()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err == nil {
		return os.ReadFile(filepath.Join(dir, out))
	}
	if refusals := u.refusals(string(output), in); refusals != nil {
		return nil, refusals
	}
	return nil, fmt.Errorf("%s failed on %s: %w: %.2000s", c.name, u.name, err, strings.TrimSpace(string(output)))
}

// The compilers write "ERROR: file:line: what" and "file:line: error: what". The place may be missing.
var complaint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:ERROR: (?:(.+?):(\d+): )?|(.+?)(?::(\d+))?: error: )(?:'' : +)?(.*)`)
})

// maxRefusals is how many of the compiler's messages are passed on.
const maxRefusals = 20

// refusals picks the errors out of a compiler's output. Those in the head or the tail have no line.
func (u *unit) refusals(output, wrapper string) (refusals diag.Refusals) {
	for line := range strings.Lines(output) {
		m := complaint().FindStringSubmatch(strings.TrimSpace(line))
		if m == nil {
			continue
		}
		file, what := m[1]+m[3], strings.Join(strings.Fields(m[5]), " ")
		number, _ := strconv.Atoi(m[2] + m[4])
		switch followsOn := strings.Contains(what, "compilation terminated") || strings.Contains(what, "No code generated"); {
		case followsOn, len(refusals) == maxRefusals, number == 0 && len(refusals) > 0:
		case number == 0 || file == wrapper || file == tailName:
			refusals = append(refusals, diag.Refusal{What: u.name + ": " + what})
		case file == gpu.Quotable(u.name):
			refusals = append(refusals, diag.Refusal{Pos: diag.Pos{File: u.name, Line: min(number, u.lines()), Col: 1}, What: what})
		default:
			refusals = append(refusals, diag.Refusal{Pos: diag.Pos{File: file, Line: number, Col: 1}, What: what})
		}
	}
	return refusals
}
