package glsl

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weftsimd/weft/internal/gpu"
)

// A unit is a user's shader, with what can be told about it without compiling it.
type unit struct {
	name, text string          // the text has no #version, but keeps its line
	version    []string        // what followed #version
	words      map[string]bool // outside comments
	uniforms   map[string]bool // the words in their declarations
	hasMain    bool
	hasSets    bool
}

// Is reports whether a text looks like a shader in GLSL.
func Is(text string) bool {
	u := newUnit("", text)
	return u.version != nil || u.hasMain || u.words["mainImage"]
}

func newUnit(name, text string) *unit {
	u := &unit{name: name, words: map[string]bool{}, uniforms: map[string]bool{}}
	// Text that is copied from a web page often has no-break spaces.
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text), "\n")
	var before string
	var inComment, inUniform, inBraces bool
	for i, line := range lines {
		wasInComment := inComment
		tokens := tokenise(line, &inComment)
		if len(tokens) > 2 && tokens[0] == "#" && tokens[1] == "version" && u.version == nil {
			if u.version, lines[i] = tokens[2:], ""; wasInComment {
				lines[i] = "*/"
			}
			if inComment {
				lines[i] += " /*"
			}
		}
		for _, token := range tokens {
			inBraces = token == "{" || inBraces && token != "}"
			if inUniform = token == "uniform" || inUniform && (token != ";" || inBraces); inUniform {
				u.uniforms[token] = true
			}
			u.hasMain = u.hasMain || before == "void" && token == "main"
			u.hasSets = u.hasSets || before == "set" && token == "=" && slices.Contains(tokens, "layout")
			u.words[token], before = true, token
		}
	}
	u.text = strings.TrimSuffix(strings.Join(lines, "\n"), "\n")
	return u
}

// tokenise returns the words, and the other characters, of a line that may start or end within a comment.
func tokenise(line string, inComment *bool) (tokens []string) {
	for line != "" && (*inComment || !strings.HasPrefix(line, "//")) {
		if *inComment {
			var closed bool
			_, line, closed = strings.Cut(line, "*/")
			*inComment = !closed
			continue
		}
		if line, *inComment = strings.CutPrefix(line, "/*"); *inComment {
			continue
		}
		end := strings.IndexFunc(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if end < 0 {
			end = len(line)
		}
		if end = max(end, 1); line[0] > ' ' {
			tokens = append(tokens, line[:end])
		}
		line = line[end:]
	}
	return tokens
}

func (u *unit) lines() int { return strings.Count(u.text, "\n") + 1 }

func (u *unit) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return u.words[word] })
}

func (u *unit) isShadertoy() bool { return u.words["mainImage"] && !u.hasMain }

// stage returns the extension by which the compilers know the shader's stage.
func (u *unit) stage() string {
	switch extension := strings.ToLower(filepath.Ext(u.name)); {
	case slices.Contains([]string{".frag", ".vert", ".comp", ".geom", ".tesc", ".tese"}, extension):
		return extension[1:]
	case u.mentions("gl_Position", "gl_VertexID", "gl_VertexIndex"):
		return "vert"
	case u.words["local_size_x"]:
		return "comp"
	}
	return "frag"
}

// isVulkan reports whether the shader has something that only Vulkan's GLSL does.
func (u *unit) isVulkan() bool {
	return u.hasSets || u.uniforms["texture2D"] || u.mentions("push_constant", "gl_VertexIndex", "gl_InstanceIndex")
}

// shadertoyInputs are what Shadertoy declares for a shader.
var shadertoyInputs = []string{
	"vec3 iResolution", "float iTime", "float iTimeDelta", "float iFrameRate", "int iFrame", "vec4 iMouse", "vec4 iDate",
	"float iSampleRate", "float iChannelTime[4]", "vec3 iChannelResolution[4]",
	"sampler2D iChannel0", "sampler2D iChannel1", "sampler2D iChannel2", "sampler2D iChannel3",
}

// oldLookups are the functions that have lost the 2D from their names, with their parameters after the sampler.
var oldLookups = []struct {
	name       string
	parameters []string
}{
	{"texture2D", []string{"vec2 p", "vec2 p, float f"}},
	{"texture2DProj", []string{"vec3 p", "vec4 p"}},
	{"texture2DLod", []string{"vec2 p, float f"}},
}

// newKeywords are free to be names in the old versions.
var newKeywords = []string{"buffer", "shared", "sample", "patch"}

// tailName is the file that the tail seems to be in.
const tailName = "weft"

// ownVersion returns the version that the shader asks for, or 0 if there is none that can be kept.
// SPIR-V is only made from version 330 on. Whatever OpenGL ES accepts means the same on the desktop.
func (u *unit) ownVersion() int {
	if number, err := strconv.Atoi(append(u.version, "")[0]); err == nil && number >= 330 {
		return number
	}
	return 0
}

// versions returns those to try in turn. The compilers spend most of their time on declaring what is
// built in, which takes twice as long from version 450 on, and few shaders need what that one added.
func (u *unit) versions() []int {
	switch own := u.ownVersion(); {
	case own != 0:
		return []int{own}
	case u.isVulkan() || u.mentions("__VERSION__", "include", "extension"): // it may tell them apart
		return []int{450}
	}
	return []int{440, 450}
}

// whole returns the text for the compiler.
func (u *unit) whole(version int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "#version %d\n#extension GL_GOOGLE_include_directive : enable\n", version)
	if !u.isVulkan() {
		u.writeOldForms(&b, u.ownVersion() == 0)
	}
	for _, input := range shadertoyInputs {
		name, _, _ := strings.Cut(strings.Fields(input)[1], "[")
		if u.isShadertoy() && !u.uniforms[name] {
			fmt.Fprintf(&b, "uniform %s;\n", input)
		}
	}
	if u.isShadertoy() {
		b.WriteString("#define HW_PERFORMANCE 0\nlayout(location = 0) out vec4 weft_FragColor;\n")
	}
	fmt.Fprintf(&b, "#line 1 \"%s\"\n%s\n\n", gpu.Quotable(u.name), u.text)
	if u.isShadertoy() {
		fmt.Fprintf(&b, "#line 1 \"%s\"\nvoid main() { mainImage(weft_FragColor, gl_FragCoord.xy); }\n", tailName)
	}
	return b.String()
}

// writeOldForms defines what the shader uses of the language before version 330, and in WebGL.
func (u *unit) writeOldForms(b *strings.Builder, old bool) {
	switch {
	case u.isShadertoy():
	case u.words["gl_FragColor"]:
		b.WriteString("layout(location = 0) out vec4 weft_FragColor;\n#define gl_FragColor weft_FragColor\n")
	case u.words["gl_FragData"]:
		b.WriteString("layout(location = 0) out vec4 weft_FragData[4];\n#define gl_FragData weft_FragData\n")
	}
	for _, word := range newKeywords {
		if old && u.words[word] && !u.uniforms[word] && !u.words["layout"] {
			fmt.Fprintf(b, "#define %s weft_%[1]s\n", word)
		}
	}
	if old && u.stage() == "vert" {
		b.WriteString("#define attribute in\n#define varying out\n")
	} else if old {
		b.WriteString("#define varying in\n")
	}
	// These are functions, since an old shader may have a variable called texture.
	for _, f := range oldLookups {
		if !u.words[f.name] {
			continue
		}
		for _, parameters := range f.parameters {
			arguments := "p"
			if strings.Contains(parameters, ",") {
				arguments = "p, f"
			}
			if current := strings.Replace(f.name, "2D", "", 1); current != "texture" || arguments == "p" || u.stage() == "frag" {
				fmt.Fprintf(b, "vec4 weft_%s(sampler2D s, %s) { return %s(s, %s); }\n", f.name, parameters, current, arguments)
			}
		}
		fmt.Fprintf(b, "#define %s weft_%[1]s\n", f.name)
	}
}
