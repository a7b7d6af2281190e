package kernelfuzz

import (
	"regexp"
	"strings"
	"testing"
)

func TestKernelsTypeCheck(t *testing.T) {
	checker := newTypeChecker()
	for seed := range uint64(max(500, *kernels)) {
		source := generate(seed).print(0).standalone()
		if err := checker.check(source); err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
	}
}

func TestSeedDecidesKernel(t *testing.T) {
	seen := map[string]uint64{}
	for seed := range uint64(100) {
		first, second := generate(seed).print(0).decls, generate(seed).print(0).decls
		if first != second {
			t.Fatalf("seed %d gives both\n%s\nand\n%s", seed, first, second)
		}
		if other, ok := seen[first]; ok {
			t.Errorf("seeds %d and %d give the same kernel", other, seed)
		}
		seen[first] = seed
	}
}

func TestKernelsCoverTheContract(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(1000) {
		all.WriteString(generate(seed).print(0).decls)
	}
	patterns := []string{
		`//weft:parallel`, `range n `, `i\+4 <= n`, `i -= step`, `range uint8\(n\)`, `for row`, `switch \{`, `fallthrough`,
		`continue loop`, `break loop`, `panic\(`, `:= &y`, `\[:\d\]`, `\[offset&1\]\[`, ` string`, `\[keys\d+\[i\]\] =`, `\[n-1-i\]`,
		`binary.BigEndian.Put`, `bits.Mul64`, `math.FMA`, `func helper`, `\.include\(`, `imag\(`, `within\(`,
		`s\d+\.\w+ \+=`, `s\d+ = s\d+ &&`, `= e\d+, i\n`, `y\d+\[i\] = s\d`, `y\d+\[s\d+\] =`, `h\d+\[.*\]\+\+`, `\[i/8\] \|=`,
		`= max\(y\d+\[i\+1\]`, `\[i\*step\] =`, `\[i%\(offset`, `\[int\(within\(`, `; true \{`, `i / \(stop`, `-= int\(x`,
	}
	for _, typ := range allTypes {
		patterns = append(patterns, regexp.QuoteMeta("[]"+typ.name))
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(all.String()) {
			t.Errorf("no kernel has %#q", pattern)
		}
	}
}
