package spirv

import (
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
)

// This file takes note of what a module says about itself: entry points, capabilities, names, lines and decorations.

var stages = map[string]gpu.Stage{"Fragment": gpu.Fragment, "Vertex": gpu.Vertex}

// chooseEntry takes the first fragment shader, or else the first vertex shader.
func (p *parser) chooseEntry() (entry *instruction) {
	m := p.module
	for _, in := range p.entryPoints {
		if stage, ok := stages[executionModels.name(in.literals[0])]; ok && (entry == nil || stage < m.Stage) {
			entry, m.Stage = in, stage
		}
	}
	switch {
	case entry == nil && len(p.entryPoints) > 0:
		p.refuse(nil, "the stage %s is not supported: weft runs fragment and vertex shaders",
			executionModels.name(p.entryPoints[0].literals[0]))
	case entry == nil && len(p.unsupported) > 0:
		return nil
	case entry == nil:
		p.refuse(nil, "the module has no entry point, so it may be truncated")
	}
	_, listed := text(entry.literals[2:])
	p.ports = map[uint32]bool{}
	for _, id := range listed {
		p.ports[id] = true
	}
	for _, in := range p.modes {
		if mode := executionModes.name(in.literals[1]); in.literals[0] == entry.literals[1] {
			m.LowerLeft, m.Corners = m.LowerLeft || mode == "OriginLowerLeft", m.Corners || mode == "PixelCenterInteger"
		}
	}
	return entry
}

var supportedCapabilities = strings.Fields(`Matrix Shader Float64 Int64 ImageQuery DerivativeControl ClipDistance CullDistance
	Sampled1D SampledRect ImageGatherExtended DemoteToHelperInvocation DrawParameters SampleRateShading VulkanMemoryModel
	UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing
	ShaderNonUniform UniformBufferArrayNonUniformIndexing SampledImageArrayNonUniformIndexing`)

// maxReported is how many unsupported capabilities are named.
const maxReported = 8

func (p *parser) capability(in *instruction) {
	if name := capabilities.name(in.literals[0]); !slices.Contains(supportedCapabilities, name) && len(p.unsupported) < maxReported {
		p.unsupported = append(p.unsupported, p.refusal(nil, "the capability %s is not supported", name))
	}
}

func (p *parser) entryPoint(in *instruction) { p.entryPoints = append(p.entryPoints, in) }

func (p *parser) executionMode(in *instruction) { p.modes = append(p.modes, in) }

func (p *parser) noteText(in *instruction) {
	p.texts[in.id], _ = text(in.literals)
	p.fromSource = p.fromSource || in.name == "OpString" && p.texts[in.id] == p.sourceName()
}

func (p *parser) noteLine(in *instruction) {
	p.sourceFile, p.sourceLine = p.texts[in.literals[0]], int(in.literals[1]&(1<<31-1))
}

func (p *parser) forgetLine(*instruction) { p.sourceLine = 0 }

// aim splits the operands of a name or a decoration into what it is for, and the rest.
func aim(in *instruction) (target, []uint32) {
	if strings.HasPrefix(in.name, "OpMember") {
		return target{in.literals[0], in.literals[1]}, in.literals[2:]
	}
	return target{in.literals[0], whole}, in.literals[1:]
}

func (p *parser) noteName(in *instruction) {
	at, rest := aim(in)
	p.names[at], _ = text(rest)
}

func (p *parser) decorate(in *instruction) {
	at, rest := aim(in)
	key := decoration{at, decorations.name(rest[0])}
	if p.decorations[key] = 0; len(rest) > 1 {
		p.decorations[key] = rest[1]
	}
}

// decorated returns the operand of a decoration, and whether there is one.
func (p *program) decorated(at target, name string) (uint32, bool) {
	operand, ok := p.decorations[decoration{at, name}]
	return operand, ok
}

func (p *program) has(at target, name string) bool {
	_, ok := p.decorated(at, name)
	return ok
}

func (in *instruction) target() target { return target{in.id, whole} }
