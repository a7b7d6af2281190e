package explain

import (
	"bytes"
	_ "embed"
	"html/template"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// HTML returns a page that needs nothing else, with source, IR and assembly side by side.
func (e *Explanation) HTML() ([]byte, error) {
	ids := map[diag.Pos]int{}
	page, err := template.New("page").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(pageCSS) },
		"script": func() template.JS { return template.JS(pageJS) },
		"primer": func() string { return primer },
		"reason": reason,
		"where":  func(k *Kernel, lines []diag.Pos) string { return k.Where(lines...) },
		// All that comes from one line of source has the same id. What comes from none has no id.
		"id": func(at diag.Pos) string {
			if at.Col = 0; at.Line == 0 {
				return ""
			} else if ids[at] == 0 {
				ids[at] = len(ids) + 1
			}
			return strconv.Itoa(ids[at])
		},
		"indented": func(text string) string { return strings.ReplaceAll(text, "\t", "  ") },
		"opening":  opening,
	}).Parse(pageHTML)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, e)
	return out.Bytes(), err
}

// opening returns the pass whose IR is shown first: the one that makes the vectors, if it ran.
func opening(r *Routine) string {
	const vectorising = "widen"
	return choose(r.after(vectorising) != nil, vectorising, r.Stages[len(r.Stages)-1].Pass)
}
