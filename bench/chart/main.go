// Command chart draws the race's results as an SVG image.
//
//	go run -C bench ./chart TITLE=FILE... > chart.svg
//
// Each file holds what bench/run printed. A bar is weft's speed over that of the faster peer, on a
// logarithmic scale, so that a loss is as long as the gain that would make up for it.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A result is how many times faster weft ran one kernel.
type result struct {
	kernel           string
	overGo, overPeer float64
}

type table struct {
	title   string
	results []result
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("chart: ")
	if len(os.Args) < 2 {
		log.Fatal("usage: chart TITLE=FILE...")
	}
	var tables []table
	for _, arg := range os.Args[1:] {
		title, path, ok := strings.Cut(arg, "=")
		if !ok {
			log.Fatalf("%q is not TITLE=FILE", arg)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		results, err := parse(string(text))
		if err != nil {
			log.Fatalf("%s: %v", path, err)
		}
		tables = append(tables, table{title, results})
	}
	var svg bytes.Buffer
	draw(&svg, tables)
	if _, err := svg.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// parse reads the rows between a table's heading and its summary, fastest first. The last two columns are the ratios.
func parse(text string) (results []result, err error) {
	_, rows, found := strings.Cut(text, "weft/peer\n")
	rows, _, ended := strings.Cut(rows, "geomean ")
	if !found || !ended || rows == "" {
		return nil, errors.New("no table from a race with weft")
	}
	for row := range strings.Lines(rows) {
		cells := strings.Fields(row)
		var ratios [2]float64
		for i := range ratios {
			if len(cells) > len(ratios) {
				ratios[i], _ = strconv.ParseFloat(cells[len(cells)-len(ratios)+i], 64)
			}
			if !(ratios[i] > 0) || math.IsInf(ratios[i], 0) {
				return nil, fmt.Errorf("no ratios in the row %q", strings.Join(cells, " "))
			}
		}
		results = append(results, result{cells[0], ratios[0], ratios[1]})
	}
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(b.overPeer, a.overPeer) })
	return results, nil
}

func mean(results []result) result {
	var overGo, overPeer float64
	for _, r := range results {
		overGo, overPeer = overGo+math.Log(r.overGo), overPeer+math.Log(r.overPeer)
	}
	n := float64(len(results))
	return result{"geometric mean", math.Exp(overGo / n), math.Exp(overPeer / n)}
}

// The layout, in pixels.
const (
	width     = 720
	rowHeight = 20
	barHeight = 12
	names     = 120 // where they end
	middle    = 380
	reach     = 200 // of the longest bar that the scale allows
)

// The image has no background, and these stand out from white and from black alike.
const (
	ink  = "#787878"
	gain = "#2f81d6"
	loss = "#d9662b"
)

func draw(w io.Writer, tables []table) {
	rows, most := 1, 1.0 // the scale goes to 2^most either way
	for _, t := range tables {
		rows += len(t.results) + 3
		for _, r := range t.results {
			most = max(most, math.Ceil(math.Abs(math.Log2(r.overPeer))))
		}
	}
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-family="sans-serif" `+
		`font-size="13" fill="%[3]s" role="img">`+"\n",
		width, rows*rowHeight, ink)
	fmt.Fprintln(w, "<title>The speed of weft over the faster of ISPC and clang, and over plain Go</title>")
	y := rowHeight
	text := func(x float64, anchor string, bold bool, s string) {
		weight := "normal"
		if bold {
			weight = "bold"
		}
		fmt.Fprintf(w, `<text x="%.1f" y="%d" text-anchor="%s" font-weight="%s">%s</text>`+"\n", x, y, anchor, weight, html.EscapeString(s))
	}
	text(middle-10, "end", false, "← slower than the faster of ISPC and clang")
	text(middle+10, "start", false, "faster →")
	text(width-4, "end", false, "over plain Go")
	for _, t := range tables {
		y += 3 * rowHeight / 2
		text(4, "start", true, t.title)
		fmt.Fprintf(w, `<path d="M%d %dv%d" stroke="%s"/>`+"\n", middle, y+rowHeight/4, (len(t.results)+1)*rowHeight, ink)
		for i, r := range append(slices.Clone(t.results), mean(t.results)) {
			y += rowHeight
			isMean, length := i == len(t.results), math.Log2(r.overPeer)/most*reach
			colour, anchor, gap := gain, "start", 5.0
			if r.overPeer < 1 {
				colour, anchor, gap = loss, "end", -gap
			}
			text(names, "end", isMean, r.kernel)
			fmt.Fprintf(w, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n", middle+min(length, 0), y-barHeight+1,
				math.Abs(length), barHeight, colour)
			text(middle+length+gap, anchor, isMean, fmt.Sprintf("%.2f×", r.overPeer))
			text(width-4, "end", isMean, fmt.Sprintf("%.1f×", r.overGo))
		}
	}
	fmt.Fprintln(w, "</svg>")
}
