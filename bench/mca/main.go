// Command mca estimates, for a target that cannot be timed here, how weft's inner loops compare with
// clang's. From the root of the repository:
//
//	go run -C bench ./mca [-target neon|avx512|avx2] [-cpu MODEL] [-weft BINARY] [-only a,b] [-v]
//
// Both sides are compiled to machine code and disassembled, and from there on are treated alike.
// One trip of the main loop is chosen (loops.go), the elements that it handles are counted from its
// own instructions (work.go), and llvm-mca gives its cycles when it is repeated. With -v the trips
// are printed, so that the choice can be checked.
//
// This is a model, not a measurement. Every load hits the cache and depends on no store, every branch
// is predicted, and no lane is idle, which flatters vector code where lanes diverge. Set-up, tails and
// outer loops are left out. So is any kernel whose loop makes a call, which llvm-mca cannot follow.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	targetName = flag.String("target", "neon", "the `target`: neon, avx512 or avx2")
	model      = flag.String("cpu", "", "llvm-mca's `model` (default: neoverse-n1, icelake-server or skylake)")
	weft       = flag.String("weft", "", "the weft `binary` (default: build this checkout's)")
	only       = flag.String("only", "", "comma-separated `kernels` (default all)")
	verbose    = flag.Bool("v", false, "print each loop")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("mca: ")
	flag.Parse()
	dir, err := os.MkdirTemp("", "weft-mca-")
	if err == nil {
		err = errors.Join(run(dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error {
	t, ok := targets[*targetName]
	if !ok || flag.NArg() > 0 {
		return errors.New("usage: mca [-target neon|avx512|avx2] [-cpu MODEL] [-weft BINARY] [-only a,b] [-v]")
	}
	if *model != "" {
		t.model = *model
	}
	names := slices.Sorted(maps.Keys(kernels))
	if *only != "" {
		names = strings.Split(*only, ",")
	}
	if i := slices.IndexFunc(names, func(name string) bool { return kernels[name] == kernel{} }); i >= 0 {
		return fmt.Errorf("-only: no kernel %q", names[i])
	}
	if *weft == "" {
		*weft = filepath.Join(dir, "weft")
		if _, err := command("..", nil, "", "go", "build", "-buildvcs=false", "-o", *weft, "./cmd/weft"); err != nil {
			return err
		}
	}
	if err := t.prepare(dir, names); err != nil {
		return err
	}

	fmt.Printf("%s, on llvm-mca's %s: cycles per element (instructions and elements per trip)\n", *targetName, t.model)
	fmt.Printf("%-13s %-20s %-20s %s\n", "kernel", "weft", "clang", "weft/clang")
	var logSum, counted float64
	for _, name := range names {
		ours, err := t.estimate(name, "weft", dir, t.weftObject)
		if err != nil {
			return err
		}
		theirs, err := t.estimate(name, "clang", dir, t.clangObject)
		if err != nil {
			return err
		}
		verdict := "left out: a call"
		if !ours.calls && !theirs.calls {
			ratio := ours.cycles / theirs.cycles
			verdict, logSum, counted = fmt.Sprintf("%.2f", ratio), logSum+math.Log(ratio), counted+1
		}
		fmt.Printf("%-13s %-20v %-20v %s\n", name, ours, theirs, verdict)
	}
	fmt.Printf("geometric mean of weft/clang over %v kernels: %.2f (below 1, weft is faster)\n", counted, math.Exp(logSum/counted))
	return nil
}

// An estimate is what llvm-mca says of a trip.
type estimate struct {
	trip
	cycles float64 // per element
	calls  bool
}

func (e estimate) String() string {
	return fmt.Sprintf("%.3f (%d, %v)", e.cycles, len(e.insts), e.elements)
}

func (t target) estimate(name, compiler, dir string, object func(dir, name string) (string, error)) (e estimate, err error) {
	file, err := object(dir, name)
	if err != nil {
		return e, err
	}
	code, err := t.disassemble(file)
	if err != nil {
		return e, err
	}
	var ok bool
	if e.trip, ok = mainTrip(code, kernels[name], compiler == "weft"); !ok {
		return e, fmt.Errorf("%s: no loop of %s's does the kernel's work", name, compiler)
	}
	if *verbose {
		fmt.Printf("\n%s, by %s:\n%s\n", name, compiler, e.text())
	}
	cycles, err := t.cycles(e.trip)
	e.cycles, e.calls = cycles/e.elements, slices.ContainsFunc(e.insts, inst.isCall)
	return e, err
}
