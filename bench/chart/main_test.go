package main

import (
	"encoding/xml"
	"strings"
	"testing"
)

const race = `  kernel  Go ns  weft ns  ISPC ns  target  clang ns  weft/Go  weft/peer
    a<b     400      200      100   i32x8       300     2.00       0.50
      c     800      100      200   i32x8       300     8.00       2.00
geomean of 2/2 kernels: weft/Go 4.000 (worst a<b 2.00), weft/peer 1.000 (worst a<b 0.50)
`

func TestLossesAreAsLongAsGains(t *testing.T) {
	results, err := parse(race)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	draw(&out, []table{{"Suite", results}})
	type bar struct {
		X     float64 `xml:"x,attr"`
		Width float64 `xml:"width,attr"`
	}
	var svg struct {
		Bars  []bar    `xml:"rect"`
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(out.String()), &svg); err != nil {
		t.Fatal(err)
	}
	if len(svg.Bars) != 3 || svg.Bars[0] != (bar{middle, reach}) || svg.Bars[1] != (bar{middle - reach, reach}) {
		t.Errorf("bars: %v", svg.Bars)
	}
	if got, want := strings.Join(svg.Texts[3:], " "), "Suite c 2.00× 8.0× a<b 0.50× 2.0× geometric mean 1.00× 4.0×"; got != want {
		t.Errorf("labels: got %q, want %q", got, want)
	}
}

func TestAFailedRaceIsNotDrawn(t *testing.T) {
	for _, text := range []string{"", strings.Replace(race, "0.50\n", "-\n", 1), race[:strings.Index(race, "geomean")]} {
		if _, err := parse(text); err == nil {
			t.Errorf("no error for %q", text)
		}
	}
}
