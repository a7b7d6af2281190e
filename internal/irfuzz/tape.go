package irfuzz

import (
	"math/rand/v2"
	"slices"
)

// A tape records the choices that make a program. Any tape makes a valid one, and the choice 0 is
// always the simplest, so a failure shrinks by cutting and lowering its tape.
type tape struct {
	choices []int
	next    int
	random  *rand.Rand // extends the tape; without one it goes on with zeros
	spans   []span     // the choices that made one statement or expression
}

type span struct{ from, to int }

// below returns a choice from 0 to n-1.
func (t *tape) below(n int) int {
	if t.next == len(t.choices) {
		choice := 0
		if t.random != nil {
			choice = t.random.IntN(n)
		}
		t.choices = append(t.choices, choice)
	}
	t.choices[t.next] %= n
	t.next++
	return t.choices[t.next-1]
}

// oneIn is true about once in n times, and false on a blank tape.
func (t *tape) oneIn(n int) bool { return t.below(n) == n-1 }

// repeat calls body about mean times, and at most limit. Each call can be cut from the tape.
func (t *tape) repeat(mean, limit int, body func()) {
	for range limit {
		from := t.next
		if t.below(mean+1) == 0 {
			return
		}
		body()
		t.spans = append(t.spans, span{from, t.next})
	}
}

func pick[T any](g *generator, from ...T) T { return from[g.below(len(from))] }

// An option is one way to go on, with its share of the chances. A weight of zero rules it out.
type option struct {
	weight int
	do     func()
}

func (t *tape) oneOf(options ...option) {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	choice := t.below(total)
	for _, o := range options {
		if choice -= o.weight; choice < 0 {
			o.do()
			return
		}
	}
}

func when(possible bool, weight int) int {
	if possible {
		return weight
	}
	return 0
}

// maxShrinks bounds the tapes that shrink tries.
const maxShrinks = 6000

// shrink returns a small program that still fails, starting from p, which does.
func shrink(p *Program, fails func(*Program) bool) *Program {
	tries := 0
	try := func(from, to int, with ...int) bool {
		if tries++; tries > maxShrinks {
			return false
		}
		q := generate(&tape{choices: slices.Concat(p.tape.choices[:from], with, p.tape.choices[to:])})
		if len(q.Text) >= len(p.Text) || !fails(q) {
			return false
		}
		p = q
		return true
	}
	for before := (*Program)(nil); before != p; {
		before = p
		// Spans are recorded as they end, so going backwards tries the outer ones first.
		for i := len(p.tape.spans) - 1; i >= 0; i = min(i, len(p.tape.spans)) - 1 {
			s, whole := p.tape.spans[i], p.tape
			if try(s.from, s.to) || try(s.from, s.to, 0, 0) || try(s.from, s.to, 0) {
				continue
			}
			for _, inner := range slices.Backward(whole.spans[max(i-8, 0):i]) {
				if inner.from > s.from && try(s.from, s.to, whole.choices[inner.from:inner.to]...) {
					break
				}
			}
		}
		for i := 0; i < p.tape.next; i++ {
			if p.tape.choices[i] > 0 {
				try(i, i+1, 0)
			}
		}
	}
	return p
}
