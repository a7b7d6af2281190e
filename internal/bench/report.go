package bench

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// A row of the table is two names and then three numbers.
type row [5]string

const nameColumns = 2

// report returns the table, followed by a note for each package that is not in it.
func report(suites []*suite, opts Options) string {
	rows := []row{{"package", "benchmark", "plain Go", "weft", "speed-up"}}
	var speedUps []float64
	var notes []string
	parent := commonParent(suites)
	for _, s := range suites {
		if len(s.benchmarks) == 0 {
			notes = append(notes, noBenchmarks(s.ImportPath, opts))
		}
		label := strings.TrimPrefix(s.ImportPath, parent)
		for _, m := range s.benchmarks {
			before, after := best(m.seconds[plain]), best(m.seconds[vector])
			cell := "-"
			if before > 0 && after > 0 {
				speedUps = append(speedUps, before/after)
				cell = formatRatio(before / after)
			}
			rows = append(rows, row{label, m.name, formatTime(before), formatTime(after), cell})
			label = ""
		}
	}
	if len(speedUps) > 1 {
		rows = append(rows, row{}, row{"geometric mean", "", "", "", formatRatio(geometricMean(speedUps))})
	}

	var parts []string
	if len(rows) > 1 {
		parts = append(parts, align(rows))
	}
	if len(notes) > 0 {
		parts = append(parts, strings.Join(notes, ""))
	}
	return strings.Join(parts, "\n")
}

func noBenchmarks(importPath string, opts Options) string {
	if opts.Bench != Defaults().Bench {
		return fmt.Sprintf("%s has no benchmark that matches %q\n", importPath, opts.Bench)
	}
	return importPath + " has kernels but no benchmarks; add a func BenchmarkXxx(b *testing.B) that calls one\n"
}

// commonParent returns the leading directories that all import paths share, with a final slash.
func commonParent(suites []*suite) string {
	parent, _ := path.Split(suites[0].ImportPath)
	for _, s := range suites {
		for !strings.HasPrefix(s.ImportPath, parent) {
			parent, _ = path.Split(strings.TrimSuffix(parent, "/"))
		}
	}
	return parent
}

// align sets names flush left and numbers flush right.
func align(rows []row) string {
	var widths [len(row{})]int
	for _, r := range rows {
		for i, cell := range r {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var table strings.Builder
	for _, r := range rows {
		for i, width := range widths {
			if i < nameColumns {
				width = -width
			}
			r[i] = fmt.Sprintf("%*s", width, r[i])
		}
		fmt.Fprintln(&table, strings.TrimRight(strings.Join(r[:], "   "), " "))
	}
	return table.String()
}

// best returns 0 for no times.
func best(times []float64) float64 {
	if len(times) == 0 {
		return 0
	}
	return slices.Min(times)
}

func geometricMean(values []float64) float64 {
	var logs float64
	for _, v := range values {
		logs += math.Log(v)
	}
	return math.Exp(logs / float64(len(values)))
}

func formatRatio(x float64) string { return threeDigits(x) + "x" }

func formatTime(seconds float64) string {
	if seconds == 0 {
		return "-"
	}
	x := seconds * 1e9
	for _, unit := range []string{"ns", "µs", "ms"} {
		if x < 999.5 {
			return threeDigits(x) + " " + unit
		}
		x /= 1000
	}
	return threeDigits(x) + " s"
}

// threeDigits keeps as many decimals as make three digits.
func threeDigits(x float64) string {
	switch {
	case x < 9.995:
		return fmt.Sprintf("%.2f", x)
	case x < 99.95:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}
