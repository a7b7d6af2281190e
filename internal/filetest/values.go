package filetest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
)

var (
	bufferText  = regexp.MustCompile(`^(\w+)(\[.*\])$`)
	pointerText = regexp.MustCompile(`^@(\d{1,4})(?:\+(\d{1,9}))?$`)
	changeText  = regexp.MustCompile(`^@(\d{1,4})\s*=\s*(\[.*\])$`)
	runText     = regexp.MustCompile(`^(-?\d{1,6})\.\.(-?\d{1,6})$`)
	repeatText  = regexp.MustCompile(`^(.+)\*(\d{1,6})$`)
)

func items(text string) []string {
	list := strings.Split(text, ",")
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	return slices.DeleteFunc(list, func(item string) bool { return item == "" })
}

// number reads digits that a pattern has matched, or zero for none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func parseLane(e ir.Elem, text string) (ir.Bits, error) {
	switch m := pointerText.FindStringSubmatch(text); {
	case e != ir.Ptr:
		return e.Parse(text)
	case m != nil:
		return irrun.Pointer(number(m[1]), number(m[2])), nil
	case text != "nil":
		return 0, fmt.Errorf("%q is not a pointer", text)
	}
	return 0, nil
}

func parseList(e ir.Elem, text string) (lanes []ir.Bits, err error) {
	for _, field := range strings.Fields(strings.Trim(text, "[]")) {
		texts := []string{field}
		if m := repeatText.FindStringSubmatch(field); m != nil {
			texts = slices.Repeat(m[1:2], number(m[2]))
		} else if m := runText.FindStringSubmatch(field); m != nil {
			texts = nil
			for x := number(m[1]); x <= number(m[2]); x++ {
				texts = append(texts, strconv.Itoa(x))
			}
		}
		for _, text := range texts {
			x, err := parseLane(e, text)
			if err != nil {
				return nil, err
			}
			lanes = append(lanes, x)
		}
	}
	return lanes, nil
}

func parseValue(t ir.Type, text string) ([]ir.Bits, error) {
	lanes, err := parseList(t.Elem, text)
	switch {
	case err != nil:
		return nil, err
	case len(lanes) == 0 || t.Lanes()%len(lanes) != 0:
		return nil, fmt.Errorf("%s does not fill a %v", text, t)
	}
	return slices.Repeat(lanes, t.Lanes()/len(lanes)), nil
}

func parseBuffer(elem, list string) (irrun.Buffer, error) {
	for e := ir.I8; e <= ir.Ptr; e++ {
		if e.String() == elem {
			lanes, err := parseList(e, list)
			return irrun.Buffer{Elem: e, Lanes: lanes}, err
		}
	}
	return irrun.Buffer{}, fmt.Errorf("no buffer holds %q", elem)
}

func parseCall(f *ir.Func, text string) (c irrun.Call, err error) {
	var pointers []ir.Bits
	for i, item := range items(text) {
		if m := bufferText.FindStringSubmatch(item); m != nil {
			b, err := parseBuffer(m[1], m[2])
			if err != nil {
				return c, err
			}
			if b.Elem == ir.Ptr {
				pointers = append(pointers, b.Lanes...)
			}
			item, c.Buffers = fmt.Sprint("@", len(c.Buffers)), append(c.Buffers, b)
		} else if i >= len(f.Params) {
			return c, fmt.Errorf("%s is one argument too many", item)
		}
		if i < len(f.Params) {
			t := f.Type(f.Params[i])
			lanes, err := parseValue(t, item)
			if err != nil {
				return c, err
			}
			if c.Args = append(c.Args, lanes); t.Elem == ir.Ptr {
				pointers = append(pointers, lanes...)
			}
		}
	}
	for _, p := range pointers {
		if buffer, _ := irrun.Pointee(p); buffer >= len(c.Buffers) {
			return c, fmt.Errorf("there is no buffer %d", buffer)
		}
	}
	return c, nil
}

// parseOutcome takes from actual what a trap reports, if the text leaves that open.
func parseOutcome(f *ir.Func, c irrun.Call, text string, actual interp.Trap) (irrun.Outcome, error) {
	if words := strings.Fields(text); len(words) > 0 && words[0] == "trap" {
		switch n, err := parseList(ir.I64, strings.Join(words[1:], " ")); {
		case err == nil && len(n) == 1:
			return irrun.Outcome{Trap: interp.Trap{Code: int64(n[0]), X: actual.X, Y: actual.Y}}, nil
		case err == nil && len(n) == 3:
			return irrun.Outcome{Trap: interp.Trap{Code: int64(n[0]), X: int64(n[1]), Y: int64(n[2])}}, nil
		}
		return irrun.Outcome{}, fmt.Errorf("a trap is a code, alone or with two integers, not %q", text)
	}
	out := irrun.Outcome{Buffers: slices.Clone(c.Buffers)}
	for i, item := range items(text) {
		var err error
		switch m := changeText.FindStringSubmatch(item); {
		case i < len(f.Results):
			out.Results = append(out.Results, nil)
			out.Results[i], err = parseValue(f.Results[i], item)
		case m != nil && number(m[1]) < len(out.Buffers):
			b := &out.Buffers[number(m[1])]
			b.Lanes, err = parseList(b.Elem, m[2])
		default:
			err = fmt.Errorf("%s is neither a result nor the contents of a buffer", item)
		}
		if err != nil {
			return out, err
		}
	}
	if len(out.Results) != len(f.Results) {
		return out, fmt.Errorf("%d results are given for %d", len(out.Results), len(f.Results))
	}
	return out, nil
}

// RunLine returns the line that makes the call c to f.
func RunLine(f *ir.Func, c irrun.Call) string {
	var args []string
	for i, t := range f.Types(f.Params) {
		text := formatList(t.Elem, c.Args[i])
		if t.IsVector() {
			text = "[" + text + "]"
		}
		args = append(args, text)
	}
	for _, b := range c.Buffers {
		args = append(args, fmt.Sprintf("%v[%s]", b.Elem, formatList(b.Elem, b.Lanes)))
	}
	return "; run: " + strings.Join(args, ", ")
}

func formatList(e ir.Elem, lanes []ir.Bits) string {
	var texts []string
	for len(lanes) > 0 {
		n := 1
		for n < len(lanes) && lanes[n] == lanes[0] {
			n++
		}
		text := formatLane(e, lanes[0])
		if n > 1 {
			text += fmt.Sprint("*", n)
		}
		texts, lanes = append(texts, text), lanes[n:]
	}
	return strings.Join(texts, " ")
}

func formatLane(e ir.Elem, x ir.Bits) string {
	switch buffer, offset := irrun.Pointee(x); {
	case e != ir.Ptr:
		return e.Format(x)
	case buffer < 0:
		return "nil"
	case offset == 0:
		return fmt.Sprint("@", buffer)
	default:
		return fmt.Sprintf("@%d+%d", buffer, offset)
	}
}
