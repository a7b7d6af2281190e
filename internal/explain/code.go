package explain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// AllPasses asks IR for every stage.
const AllPasses = "all"

// IR returns the routines as a pass left them, or as the last one did if pass is empty.
func (e *Explanation) IR(pass string) (string, error) {
	var p page
	var passes []string
	for _, k := range e.Kernels {
		for _, r := range k.Routines {
			for i, s := range r.Stages {
				if !slices.Contains(passes, s.Pass) {
					passes = append(passes, s.Pass)
				}
				if pass == s.Pass || pass == AllPasses || pass == "" && i == len(r.Stages)-1 {
					atFirst := choose(k.pkg == nil, "as read", "as translated from Go")
					p.printf("; %s for %s, %s", r.Name, e.Target, choose(s.Pass == frontEnd, atFirst, "after "+s.Pass))
					p.code(k, s.Code(), ";")
				}
			}
		}
	}
	if p.Len() == 0 && len(passes) > 0 {
		return "", fmt.Errorf("no pass called %s ran; these did: %s", pass, strings.Join(passes, ", "))
	}
	return p.String(), nil
}

// Assembly returns the routines' Go assembly.
func (e *Explanation) Assembly() string {
	var p page
	for _, k := range e.Kernels {
		for _, r := range k.Routines {
			if len(r.Assembly) > 0 {
				p.printf("// %s for %s", r.Name, e.Target)
				p.code(k, r.Assembly, "//")
			}
		}
	}
	return p.String()
}

// code prints code with a comment wherever it turns to another line of source.
func (p *page) code(k *Kernel, code []Code, comment string) {
	var last *Line
	for _, c := range code {
		if line := k.line(c.From); line != nil && line != last {
			last = line
			tabs := c.Text[:len(c.Text)-len(strings.TrimLeft(c.Text, "\t"))]
			p.printf("%s%s %s:%d: %s", tabs, comment, printable(filepath.Base(c.From.File)), c.From.Line, strings.TrimSpace(line.Text))
		}
		p.printf("%s", c.Text)
	}
	p.printf("")
}
