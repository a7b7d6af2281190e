package mach

import (
	"fmt"
	"math/bits"
	"strings"
	"unicode"
)

// Symbol returns the Go assembly operand for an offset in a pool's entry.
func Symbol(entry int32, offset int64) string {
	if offset == 0 {
		return fmt.Sprintf("const%d<>(SB)", entry)
	}
	return fmt.Sprintf("const%d<>%+d(SB)", entry, offset)
}

// AppendData appends the pool as file-local read-only data in Go assembly, for a
// little-endian target. The linker aligns each entry by its size.
func (p *Pool) AppendData(b []byte) []byte {
	for id, data := range p.entries {
		b = append(b, '\n')
		for at := 0; at < len(data); {
			n := 1 << (bits.Len(uint(min(len(data)-at, 8))) - 1)
			var word uint64
			for i := range n {
				word |= uint64(data[at+i]) << (8 * i)
			}
			b = fmt.Appendf(b, "DATA %s/%d, $0x%0*x\n", Symbol(int32(id), int64(at)), n, 2*n, word)
			at += n
		}
		b = fmt.Appendf(b, "GLOBL %s, RODATA|NOPTR, $%d\n", Symbol(int32(id), 0), max(len(data), 1))
	}
	return b
}

var defuse = strings.NewReplacer("+build", "+ build", "go:build", "go: build")

// Comment makes any text safe to follow "// " in Go assembly: one line of printable
// characters that no tool takes for a build constraint or a continued line.
func Comment(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	return defuse.Replace(strings.TrimLeft(strings.TrimRight(text, ` \`), " "))
}
