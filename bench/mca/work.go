package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A kernel says how to tell the elements that a trip handles, by something that each needs however it
// is compiled. In the kernels with inner loops, an element is one step of one lane: an iteration of one
// point, a pair of bodies, a ray that hits a sphere.
type kernel struct {
	work       work
	perElement int
	skips      bool // it nearly always finds nothing, and takes the cheapest way round its loop; the others are given the longest
}

var kernels = map[string]kernel{
	"argmin":       {loaded, 4, true},
	"blackscholes": {stored, 4, false},
	"blend":        {stored, 1, false},
	"dot":          {loaded, 8, false},
	"dotint8":      {loaded, 2, false},
	"escape":       {loaded, 1, true},
	"filter":       {loaded, 4, false},
	"grey":         {stored, 1, false},
	"hamming":      {loaded, 16, false},
	"lower":        {stored, 1, false},
	"mandelbrot":   {compared, 1, false},
	"nbody":        {rooted, 1, false},
	"noise":        {floored, 2, false},
	"raytrace":     {rooted, 1, false},
	"saxpy":        {stored, 4, false},
	"stencil":      {stored, 4, false},
}

type work int

const (
	loaded   work = iota + 1 // bytes, at addresses that move with the loop and depend on no data
	stored                   // likewise
	compared                 // lanes of float32
	rooted                   // lanes of float32, whose root or its estimate is taken
	floored                  // lanes of float32
)

func (w work) isInner() bool { return w == compared || w == rooted }

var (
	laneOps = map[work]*regexp.Regexp{
		compared: regexp.MustCompile(`^(fcm(p|gt|ge|lt|le)|vcmp\w*[ps]s|vu?comiss)$`),
		floored:  regexp.MustCompile(`^(frintm|v(round|rndscale)[ps]s)$`),
		rooted:   regexp.MustCompile(`^(fsqrt|frsqrte|vr?sqrt(14)?[ps]s)$`),
	}
	vectorWidth = regexp.MustCompile(`\b([xyz])mm\d|\.([24])s\b`)
	lanesOf     = map[string]int{"x": 4, "y": 8, "z": 16, "2": 2, "4": 4}
)

func (w work) count(insts []inst) (n int) {
	if laneOps[w] == nil {
		return streamed(insts, w == stored)
	}
	for _, in := range insts {
		if !laneOps[w].MatchString(in.name) {
			continue
		}
		if m := vectorWidth.FindStringSubmatch(in.operands); m != nil && !strings.HasSuffix(in.name, "ss") {
			n += lanesOf[m[1]+m[2]]
		} else {
			n++
		}
	}
	return n
}

var (
	// An integer register has the same group in each of its widths.
	integerRegister = regexp.MustCompile(`\b(?:[xw](\d+)|r(\d+)[dwb]?|[re]?([a-d])[xl]|[re]?([sd]i|bp)l?)\b`)
	otherRegister   = regexp.MustCompile(`\b([vqdshbk]|[xyz]mm)\d+\b`)
	address         = regexp.MustCompile(`(?:^| )\[(.*?)\](!|, )?`)
	writesNoOperand = regexp.MustCompile(`^(st\w+|f?c?cm[pn]|test|tst|nop)$`)
	readsFlags      = regexp.MustCompile(`^(set|cmov|cs|cinc|adc|sbb)`)
	overwrites      = regexp.MustCompile(`^(mov|lea$)`)
)

func registers(text string) (names []string) {
	for _, m := range integerRegister.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.Join(m[1:], ""))
	}
	return names
}

// streamed counts the bytes that a trip loads or stores in its streams. Spills and constants do not
// count, since their addresses stay put, nor do tables and packed output, whose addresses come from data.
func streamed(insts []inst, stores bool) (bytes int) {
	moves, fromData := map[string]bool{}, map[string]bool{}
	some := func(set map[string]bool, text string) bool {
		return slices.ContainsFunc(registers(text), func(r string) bool { return set[r] })
	}
	for range 2 { // the first trip shows what the second starts with
		bytes = 0
		for _, in := range insts {
			first, rest, _ := strings.Cut(in.operands, ", ")
			isData := otherRegister.MatchString(rest) || readsFlags.MatchString(in.name)
			if m := address.FindStringSubmatch(in.operands); m != nil && in.name != "lea" && in.name != "nop" {
				if m[2] != "" && !strings.Contains(in.operands, " ptr ") {
					moves[registers(m[1])[0]] = true
				}
				isStore := strings.HasPrefix(in.name, "st") || strings.Contains(first, " ptr ") && strings.Contains(in.name, "mov")
				isFixed := !some(moves, m[1]) && !otherRegister.MatchString(m[1])
				if isData = !isFixed; isData && !some(fromData, m[1]) && !otherRegister.MatchString(m[1]) && isStore == stores {
					bytes += accessSize(in)
				}
			}
			if written := registers(first); len(written) == 1 && !strings.Contains(first, "[") && !in.branches &&
				!writesNoOperand.MatchString(in.name) {
				isTwoAddress := !overwrites.MatchString(in.name) && !strings.ContainsAny(first[:1], "xw") && !strings.Contains(rest, ", ")
				moves[written[0]] = true
				fromData[written[0]] = isData || some(fromData, rest) || isTwoAddress && fromData[written[0]]
			}
		}
	}
	return bytes
}

var (
	intelSizes = map[string]int{"byte": 1, "word": 2, "dword": 4, "qword": 8, "xmmword": 16, "ymmword": 32, "zmmword": 64}
	armSizes   = map[byte]int{'b': 1, 'h': 2, 's': 4, 'w': 4, 'd': 8, 'x': 8, 'q': 16}
	intelSize  = regexp.MustCompile(`(\w+) ptr `)
	listEntry  = regexp.MustCompile(`v\d+\.(\d*)([bhsd])`)
	narrowName = regexp.MustCompile(`^(?:ld|st)u?rs?([bhw])$`)
)

func accessSize(in inst) (size int) {
	if m := intelSize.FindStringSubmatch(in.operands); m != nil {
		return intelSizes[m[1]]
	}
	for _, m := range listEntry.FindAllStringSubmatch(in.operands, -1) {
		lanes, err := strconv.Atoi(m[1])
		if err != nil || strings.HasSuffix(in.name, "r") {
			lanes = 1
		}
		size += lanes * armSizes[m[2][0]]
	}
	switch m := narrowName.FindStringSubmatch(in.name); {
	case size > 0:
		return size
	case m != nil:
		return armSizes[m[1][0]]
	case strings.HasSuffix(in.name, "p"):
		return 2 * armSizes[in.operands[0]]
	}
	return armSizes[in.operands[0]]
}
