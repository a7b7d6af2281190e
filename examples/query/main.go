// Query compiles a filter and a sum that are typed by the user, and runs them over a table of sales.
//
// Usage:
//
//	query [-backend native|llvm|interp] [-rows N] [-sum EXPR] 'price*qty > 100 && region == 3'
//
// The columns are price, qty, region and day. It answers the query in three ways and times each: by a
// tree of closures, a column at a time as vectorised databases do, and by compiling it with weft.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/weftsimd/weft"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "query:", err)
		os.Exit(1)
	}
}

// A table is columns of the same length.
type table [][]int32

var columnNames = []string{"price", "qty", "region", "day"}

// sales makes up a table.
func sales(rows int) table {
	random := rand.New(rand.NewPCG(1, 2))
	var t table
	for _, limit := range []int32{50, 10, 5, 365} {
		column := make([]int32, rows)
		for i := range column {
			column[i] = 1 + random.Int32N(limit)
		}
		t = append(t, column)
	}
	return t
}

// An answer is the number of rows that pass the filter, and the sum over them.
type answer struct{ Count, Sum int64 }

// An evaluator answers one query.
type evaluator func(table) answer

func run(args []string, out io.Writer) error {
	flags := flag.NewFlagSet("query", flag.ExitOnError)
	var backend weft.Backend
	flags.TextVar(&backend, "backend", weft.Native, "the back end: native, llvm or interp")
	rows := flags.Int("rows", 1<<20, "the size of the table")
	sum := flags.String("sum", "price*qty", "the `expression` to add up")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() != 1 || *rows < 0 {
		return errors.New("usage: query [-backend native|llvm|interp] [-rows N] [-sum EXPR] FILTER")
	}
	q, err := parse(flags.Arg(0), *sum)
	if err != nil {
		return err
	}
	start := time.Now()
	compiled, err := q.compile(backend)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "compiled in %v\n", time.Since(start).Round(time.Microsecond))

	t := sales(*rows)
	show := func(name string, evaluate evaluator) {
		start := time.Now()
		a := evaluate(t)
		fmt.Fprintf(out, "%-9s count=%d sum=%d in %v\n", name, a.Count, a.Sum, time.Since(start).Round(time.Microsecond))
	}
	show("closures", q.closures())
	show("columns", q.columns())
	show("weft", compiled)
	return nil
}
