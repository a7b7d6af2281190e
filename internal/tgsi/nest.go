package tgsi

import "slices"

// A flow is what an instruction does to control.
type flow uint8

const (
	straight flow = iota
	branch
	otherwise
	loop
	choice
	option // a CASE or DEFAULT
	subroutine
	closing
	leave
	repeat
	call
	back
	end
)

func (p *parser) innermost() *instruction { return p.open[len(p.open)-1] }

// nest puts an instruction in its region, and opens or closes one.
func (p *parser) nest(in *instruction) {
	if p.innermost().flow == option && (in.flow == option || in.flow == closing) {
		p.open = p.open[:len(p.open)-1]
	}
	outer := p.innermost()
	inside := func(flows ...flow) bool {
		return slices.ContainsFunc(p.open, func(region *instruction) bool { return slices.Contains(flows, region.flow) })
	}
	switch {
	case in.flow == otherwise && outer.flow == branch && outer.otherwise == nil:
		outer.otherwise = []*instruction{}
		return
	case in.flow == closing && outer != p.main && outer.closer == in.name:
		p.open = p.open[:len(p.open)-1]
		return
	case in.flow == otherwise || in.flow == closing || in.flow == option && outer.flow != choice || in.flow == subroutine && outer != p.main:
		if outer == p.main {
			refuse(in.pos, "this %s belongs to nothing that is open", in.name)
		}
		refuse(in.pos, "%s cannot come here: the %s at line %d needs its %s", in.name, outer.name, outer.pos.line, outer.closer)
	case in.flow == leave && !inside(loop, choice):
		refuse(in.pos, "BRK is outside any loop or SWITCH")
	case in.flow == repeat && !inside(loop):
		refuse(in.pos, "CONT is outside any loop")
	case outer.flow == choice && in.flow != option:
		refuse(in.pos, "%s comes before the first CASE of its SWITCH", in.name)
	case in.name == "DEFAULT" && slices.ContainsFunc(outer.body, func(other *instruction) bool { return other.name == in.name }):
		refuse(in.pos, "this SWITCH has a DEFAULT already")
	case outer == p.main && p.ended && in.flow != subroutine && in.flow != end:
		refuse(in.pos, "only subroutines may follow END")
	case in.flow == subroutine:
	case outer.otherwise != nil:
		outer.otherwise = append(outer.otherwise, in)
	default:
		outer.body = append(outer.body, in)
	}
	p.ended = p.ended || in.flow == end && outer == p.main
	if in.closer != "" {
		if p.open = append(p.open, in); len(p.open) > maxDepth {
			refuse(in.pos, "control is nested more deeply than the limit of %d", maxDepth)
		}
	}
}
