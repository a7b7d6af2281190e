package bench

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func recorded(t *testing.T, importPath, plainOutput, vectorOutput string) *suite {
	t.Helper()
	s := &suite{Package: Package{ImportPath: importPath}}
	for b, output := range [numBuilds]string{plain: plainOutput, vector: vectorOutput} {
		if err := s.record(build(b), []byte(output), 4); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestReport(t *testing.T) {
	suites := []*suite{
		recorded(t, "example.com/m/text", `goos: linux
BenchmarkCount/size-64-4  100  8000 ns/op  12.5 MB/s
BenchmarkCount/size-64-4  100  90000 ns/op
BenchmarkCount/size-64-4  100  8500 ns/op
BenchmarkOld-4  1  2500000000 ns/op
PASS
`, "BenchmarkCount/size-64-4  100  600 ns/op\nBenchmarkCount/size-64-4  100  500 ns/op\n"),
		recorded(t, "example.com/m/texture/mip", "BenchmarkHalve-4 1 1.5 ns/op\n", "BenchmarkHalve-4 1 6 ns/op\n"),
		recorded(t, "example.com/m/bare", "PASS\n", "PASS\n"),
	}
	const want = `package          benchmark       plain Go      weft   speed-up
text             Count/size-64    8.00 µs    500 ns      16.0x
                 Old               2.50 s         -          -
texture/mip      Halve            1.50 ns   6.00 ns      0.25x

geometric mean                                           2.00x

example.com/m/bare has kernels but no benchmarks; add a func BenchmarkXxx(b *testing.B) that calls one
`
	if diff := cmp.Diff(want, report(suites, Defaults())); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestReportWithNoMatch(t *testing.T) {
	got := report([]*suite{recorded(t, "m", "", "")}, Options{Bench: "Dot"})
	if want := "m has no benchmark that matches \"Dot\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRecordOnOneCPUKeepsNames(t *testing.T) {
	var s suite
	if err := s.record(plain, []byte("BenchmarkLag-1 10 5 ns/op\n"), 1); err != nil {
		t.Fatal(err)
	}
	if got := s.benchmarks[0].name; got != "Lag-1" {
		t.Errorf("name is %q, want Lag-1", got)
	}
}

func TestRecordGarbledResult(t *testing.T) {
	err := new(suite).record(plain, []byte("goos: linux\nBenchmarkChatty-4 hello\n 10 5 ns/op\n"), 4)
	if err == nil || !strings.Contains(err.Error(), `"BenchmarkChatty-4 hello"`) {
		t.Errorf("error is %v, want one that quotes the line", err)
	}
}

func TestFormatTime(t *testing.T) {
	for seconds, want := range map[float64]string{
		0.31e-9: "0.31 ns", 9.996e-9: "10.0 ns", 99.96e-9: "100 ns", 999.6e-9: "1.00 µs", 0.0123: "12.3 ms", 1234: "1234 s",
	} {
		if got := formatTime(seconds); got != want {
			t.Errorf("formatTime(%g) = %q, want %q", seconds, got, want)
		}
	}
}
