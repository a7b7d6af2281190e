package kernelfuzz

import (
	"iter"
	"strings"
)

// A node is a piece of Go: a template with a hole for each of its kids.
//
//	$  a kid
//	?  a kid that is an operand, in parentheses if it needs them
//	~  the node's label, if anything jumps to it
//	@  the variables that the kernel returns besides its own result
//	#  the kernel's number, which keeps names apart within a package
//
// Whatever makes a kernel safe (the mask on an index, the bound on a trip count,
// the whole of a cross-iteration pattern) is in a template, never in a kid. So
// any statement may be dropped and any expression replaced by one of its type.
type node struct {
	text     string
	kids     []*node
	typ      *typ     // of an expression
	block    bool     // the kids are statements, and there is no template
	declares []string // for the statements that follow or, of a block, for those inside
	label    string
	lanes    bool // this is the loop that runs in lanes
}

// expr returns an expression that the shrinker may replace.
func expr(t *typ, text string, kids ...*node) *node { return &node{text: text, kids: kids, typ: t} }

// phrase returns a statement, or a part of one that the shrinker must keep.
func phrase(text string, kids ...*node) *node { return &node{text: text, kids: kids} }

// stmt returns a list of one statement.
func stmt(text string, kids ...*node) []*node { return []*node{phrase(text, kids...)} }

// as converts e to t unless it has that type. e must not be a float if t is an integer.
func as(t *typ, e *node) *node {
	if e.typ == t {
		return e
	}
	return expr(t, t.name+"($)", e)
}

// all yields n and everything below it, parents first.
func (n *node) all() iter.Seq[*node] { return func(yield func(*node) bool) { n.walk(yield) } }

func (n *node) walk(yield func(*node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, kid := range n.kids {
		if !kid.walk(yield) {
			return false
		}
	}
	return true
}

// String fills in all holes but @ and #. The result is not indented.
func (n *node) String() string {
	if n.block {
		return n.blockString()
	}
	var out strings.Builder
	kids := n.kids
	for _, c := range n.text {
		if c != '$' && c != '?' {
			out.WriteRune(c)
			continue
		}
		text := kids[0].String()
		if c == '?' && !isPrimary(text) {
			text = "(" + text + ")"
		}
		out.WriteString(text)
		kids = kids[1:]
	}
	text := out.String()
	if n.label == "" {
		return text
	}
	if mentions(text, n.label) {
		return strings.Replace(text, "~", n.label+":\n", 1)
	}
	return strings.Replace(text, "~", "", 1)
}

// blockString works backwards, to know which variables Go would call unused.
func (n *node) blockString() string {
	var rest string
	use := func(names []string) {
		for _, name := range names {
			if !reads(rest, name) {
				rest = "_ = " + name + "\n" + rest
			}
		}
	}
	for i := len(n.kids) - 1; i >= 0; i-- {
		use(n.kids[i].declares)
		rest = n.kids[i].String() + "\n" + rest
	}
	use(n.declares)
	return rest
}

// isPrimary reports whether an expression is safe beside any operator and in the head of an if.
func isPrimary(text string) bool {
	depth := 0
	for _, c := range text {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0 && c != '.' && c != '#' && !isWordByte(byte(c)):
			return false
		}
	}
	return true
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// occurrences yields the text before and after each place where name is a whole word.
func occurrences(text, name string) iter.Seq2[string, string] {
	return func(yield func(before, after string) bool) {
		for end := 0; ; {
			i := strings.Index(text[end:], name)
			if i < 0 {
				return
			}
			start := end + i
			end = start + len(name)
			whole := (start == 0 || !isWordByte(text[start-1])) && (end == len(text) || !isWordByte(text[end]))
			if whole && !yield(text[:start], text[end:]) {
				return
			}
		}
	}
}

func mentions(text, name string) bool {
	for range occurrences(text, name) {
		return true
	}
	return false
}

// reads reports whether text mentions name other than to assign it, at the start of a line.
func reads(text, name string) bool {
	for before, after := range occurrences(text, name) {
		startsLine := before == "" || strings.HasSuffix(before, "\n")
		if !startsLine || strings.IndexAny(after, ".[") == 0 {
			return true
		}
	}
	return false
}
