package main

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An inst is a disassembled instruction.
type inst struct {
	address, target uint64
	name, operands  string // a branch goes to the label "away"
	branches        bool
}

var (
	comment     = regexp.MustCompile(`\s+(//|# ).*`)
	destination = regexp.MustCompile(`0x([0-9a-f]+) <.*>$`)
	branchName  = regexp.MustCompile(`^(j\w+|b|b\.\w+|[ct]bn?z)$`)
)

func parse(address uint64, name, operands string) inst {
	in := inst{address: address, name: name, operands: comment.ReplaceAllString(operands, "")}
	if m := destination.FindStringSubmatch(in.operands); m != nil {
		in.target, _ = strconv.ParseUint(m[1], 16, 64)
		in.operands, in.branches = strings.TrimSuffix(in.operands, m[0])+"away", branchName.MatchString(name)
	}
	return in
}

func (in inst) isCall() bool { return in.name == "call" || in.name == "bl" }

// A trip is the instructions of one way round a loop.
type trip struct {
	insts    []inst
	elements float64
	depth    int
}

func (t trip) cost() float64 { return float64(len(t.insts)) / t.elements }

var postIndex = regexp.MustCompile(`^(.*\[(\w+)\]), (#?\w+)$`)

// text returns the trip for llvm-mca. An arm64 access that steps its pointer is written as two
// instructions, since llvm-mca would make the pointer wait for the data, which no CPU does.
func (t trip) text() string {
	var text strings.Builder
	for _, in := range t.insts {
		if !strings.Contains(in.operands, " ptr ") {
			in.operands = postIndex.ReplaceAllString(in.operands, "$1\n\tadd $2, $2, $3")
		}
		text.WriteString("\t" + in.name + " " + in.operands + "\n")
	}
	return text.String()
}

// mainTrip returns the trip that handles the most elements: of the deepest loops that handle any, if
// the kernel's work is in an inner loop. Calls that only yield to Go's runtime are never on the way.
func mainTrip(code []inst, k kernel, callsYield bool) (best trip, ok bool) {
	g := newGraph(code, callsYield)
	loops := g.loops()
	var trips []trip
	for _, l := range loops {
		depth, avoided := 0, make([]bool, len(code))
		for _, other := range loops {
			if other.has[l.header] {
				depth++
			} else if l.has[other.header] {
				avoided[other.header] = true
			}
		}
		ways := [][]int{g.longestWay(l, avoided)}
		if k.skips {
			ways = g.allWays(l, avoided, []int{l.header})
		}
		var chosen trip
		for _, way := range ways {
			t := trip{depth: depth}
			for _, i := range way {
				t.insts = append(t.insts, code[i])
			}
			t.elements = float64(k.work.count(t.insts)) / float64(k.perElement)
			if t.elements > 0 && (chosen.insts == nil || t.cost() < chosen.cost()) {
				chosen = t
			}
		}
		if chosen.insts != nil {
			trips = append(trips, chosen)
		}
	}
	if len(trips) == 0 {
		return best, false
	}
	return slices.MaxFunc(trips, func(x, y trip) int {
		if k.work.isInner() && x.depth != y.depth {
			return x.depth - y.depth
		}
		return cmp.Or(cmp.Compare(x.elements, y.elements), len(x.insts)-len(y.insts))
	}), true
}

// A graph gives the instructions that may follow and precede each.
type graph struct{ next, previous [][]int }

func newGraph(code []inst, stopsAtCalls bool) graph {
	g := graph{make([][]int, len(code)), make([][]int, len(code))}
	for i, in := range code {
		link := func(to int) { g.next[i], g.previous[to] = append(g.next[i], to), append(g.previous[to], i) }
		if to := slices.IndexFunc(code, func(x inst) bool { return x.address == in.target }); in.branches && to >= 0 {
			link(to)
		}
		if ends := in.name == "ret" || in.name == "jmp" || in.name == "b" || in.isCall() && stopsAtCalls; !ends && i+1 < len(code) {
			link(i + 1)
		}
	}
	return g
}

// reach marks what can be reached from start along edges, without entering barrier.
func reach(edges [][]int, start, barrier int, seen []bool) []bool {
	if start != barrier && !seen[start] {
		seen[start] = true
		for _, to := range edges[start] {
			reach(edges, to, barrier, seen)
		}
	}
	return seen
}

// A loop is a header, and all that leads back to it and can be reached only through it.
type loop struct {
	header int
	has    []bool
}

func (g graph) loops() (loops []loop) {
	n := len(g.next)
	live := reach(g.next, 0, -1, make([]bool, n))
	for header, from := range g.previous {
		if len(from) < 2 {
			continue
		}
		l, around := loop{header, make([]bool, n)}, reach(g.next, 0, header, make([]bool, n))
		for _, i := range from {
			if live[i] && !around[i] {
				reach(g.previous, i, header, l.has)
				l.has[header] = true
			}
		}
		if l.has[header] {
			loops = append(loops, l)
		}
	}
	return loops
}

// allWays returns the ways round l that begin with start and avoid some instructions.
func (g graph) allWays(l loop, avoided []bool, start []int) (ways [][]int) {
	for _, to := range g.next[start[len(start)-1]] {
		if to == l.header {
			ways = append(ways, slices.Clone(start))
		} else if l.has[to] && !avoided[to] && !slices.Contains(start, to) {
			ways = append(ways, g.allWays(l, avoided, append(start, to))...)
		}
	}
	return ways
}

// longestWay returns the longest of those, or nil, without listing them.
func (g graph) longestWay(l loop, avoided []bool) (way []int) {
	// length counts the instructions from each back to the header; 0 means that there is no way.
	length, next, seen := make([]int, len(g.next)), make([]int, len(g.next)), make([]bool, len(g.next))
	var visit func(i int)
	visit = func(i int) {
		seen[i] = true
		for _, to := range g.next[i] {
			n := 1
			if to != l.header {
				if l.has[to] && !avoided[to] && !seen[to] {
					visit(to)
				}
				if n += length[to]; n == 1 {
					continue
				}
			}
			if n > length[i] {
				length[i], next[i] = n, to
			}
		}
	}
	visit(l.header)
	for i := l.header; len(way) < length[l.header]; i = next[i] {
		way = append(way, i)
	}
	return way
}
