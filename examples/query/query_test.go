package main

import (
	"strings"
	"testing"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/wefttest"
)

func TestEvaluatorsGiveGosAnswer(t *testing.T) {
	tests := []struct {
		filter, sum string
		inGo        func(price, qty, region, day int32) (bool, int32)
	}{
		{"price*qty > 100 && region == 3", "price*qty", func(p, q, r, _ int32) (bool, int32) { return p*q > 100 && r == 3, p * q }},
		{"!(day <= 100 || qty != 2) || price >= 49", "-day + 1",
			func(p, q, _, d int32) (bool, int32) { return d > 100 && q == 2 || p >= 49, 1 - d }},
		{"price - qty < region", "day * 2000000000", func(p, q, r, d int32) (bool, int32) { return p-q < r, d * 2000000000 }},
		{"1 < 2", "7", func(_, _, _, _ int32) (bool, int32) { return true, 7 }},
	}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		for _, test := range tests {
			q, err := parse(test.filter, test.sum)
			if err != nil {
				t.Fatal(err)
			}
			compiled, err := q.compile(backend)
			if err != nil {
				t.Fatal(err)
			}
			for _, rows := range []int{0, 5, batch + 77} {
				tab := sales(rows)
				var want answer
				for i := range rows {
					if keep, term := test.inGo(tab[0][i], tab[1][i], tab[2][i], tab[3][i]); keep {
						want = answer{want.Count + 1, want.Sum + int64(term)}
					}
				}
				for name, evaluate := range map[string]evaluator{"closures": q.closures(), "columns": q.columns(), "weft": compiled} {
					if got := evaluate(tab); got != want {
						t.Errorf("%s over %d rows by %s: got %v, want %v", test.filter, rows, name, got, want)
					}
				}
			}
		}
	})
}

func TestBadQueries(t *testing.T) {
	for filter, want := range map[string]string{
		"cost > 1":         "there is no column cost",
		"price + 1":        "price + 1 is not a condition",
		"(qty > 1) == 1":   "(qty > 1) is not a number",
		"price / 2 > 1":    "price / 2 is not a number",
		"price > 1.5":      "1.5 is not an int32",
		"price > 1 && qty": "qty is not a condition",
		"price >":          "expected operand",
	} {
		if err := run([]string{filter}, new(strings.Builder)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", filter, err, want)
		}
	}
}

func TestCommand(t *testing.T) {
	var out strings.Builder
	if err := run([]string{"-rows", "100", "-sum", "2", "region > 0"}, &out); err != nil {
		t.Fatal(err)
	}
	if strings.Count(out.String(), "count=100 sum=200 ") != 3 {
		t.Errorf("got\n%s", &out)
	}
}

func BenchmarkQuery(b *testing.B) {
	q, err := parse("price*qty > 100 && region == 3", "price*qty")
	if err != nil {
		b.Fatal(err)
	}
	tab := sales(1 << 20)
	measure := func(b *testing.B, evaluate evaluator) {
		for b.Loop() {
			evaluate(tab)
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(tab[0])), "ns/row")
	}
	b.Run("closures", func(b *testing.B) { measure(b, q.closures()) })
	b.Run("columns", func(b *testing.B) { measure(b, q.columns()) })
	wefttest.Benchmark(b, q.compile, measure)
}
