// Command prepare builds the contestants, links them into one program and runs it.
// It is started by ../run, which puts a copy of this module in $RACE_WORK and
// names the original in $RACE_HOME.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"race/kit"
)

var (
	flags = flag.NewFlagSet("bench/run", flag.ExitOnError)
	weft  = flags.String("weft", "", "the weft `binary` to race (default: build this checkout's)")
	alone = flags.Bool("noweft", false, "race only Go and the peers")
	suite = flags.String("suite", filepath.Join(home, "suite"), "the `directory` of kernels")
	only  = flags.String("only", "", "comma-separated `kernels` to race (default all)")
	hand  = flags.Bool("archsimd", false, "take as the peer the version written by hand with simd/archsimd, of the kernels that have one")
	wide  = flags.Bool("avx512", false, "let weft and the peers use AVX-512")
	quick = flags.Bool("quick", false, "time fewer rounds")
	least = flags.Float64("min", 0, "fail if the geometric mean of weft/peer is below this `ratio`")

	work = os.Getenv("RACE_WORK")
	home = os.Getenv("RACE_HOME")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("race: ")
	flags.Parse(os.Args[1:])
	kernels, err := checkUsage()
	if err != nil {
		log.Print(err)
		os.Exit(2)
	}

	if *weft == "" && !*alone {
		log.Print("building weft")
		*weft = filepath.Join(work, "bin", "weft")
		check(command(filepath.Dir(home), "go", "build", "-buildvcs=false", "-o", *weft, "./cmd/weft"))
	}

	if *hand {
		os.Setenv("GOEXPERIMENT", "simd")
	}

	plan := kit.Plan{Weft: *weft != "", ByHand: *hand, Rounds: 400, Min: *least}
	if *quick {
		plan.Rounds = 100
	}
	var tools tools
	if !*hand {
		tools = findTools()
		plan.Missing = tools.missing()
	}
	for _, k := range kernels {
		failure, err := k.install()
		check(err)
		plan.Kernels = append(plan.Kernels, kit.Kernel{Name: k.Name, Failure: failure})
	}
	check(tools.buildPeers(kernels, plan.Kernels))
	check(render(filepath.Join(work, "main.go"), mainFile, kernels))
	check(goBuild("-o", "bin/race", "."))

	text, err := json.Marshal(plan)
	check(err)
	race := exec.Command(filepath.Join(work, "bin", "race"), string(text))
	race.Stdout, race.Stderr = os.Stdout, os.Stderr
	if debug := os.Getenv("GODEBUG"); cpu.X86.HasAVX512F && !*wide && !strings.Contains(debug, "cpu.") {
		log.Print("the peers are built for AVX2, so AVX-512 is hidden from weft (-avx512 gives it to all)")
		race.Env = append(os.Environ(), "GODEBUG="+debug+
			",cpu.avx512f=off,cpu.avx512cd=off,cpu.avx512bw=off,cpu.avx512dq=off,cpu.avx512vl=off")
	}
	if err := race.Run(); err != nil {
		if race.ProcessState.ExitCode() != 1 { // 1 has been explained already
			log.Print(err)
		}
		os.Exit(1)
	}
}

// checkUsage checks the command line and returns the kernels it selects.
func checkUsage() ([]*kernel, error) {
	switch {
	case work == "":
		return nil, errors.New("start this program with bench/run")
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case *alone && (*least != 0 || *weft != ""):
		return nil, errors.New("-noweft goes with neither -weft nor -min")
	case *wide && (*hand || !cpu.X86.HasAVX512VL):
		return nil, errors.New("-avx512 needs a CPU that has it, and does not go with -archsimd")
	case *hand && (*alone || !cpu.X86.HasAVX2 || !cpu.X86.HasFMA):
		return nil, errors.New("-archsimd needs weft, and an amd64 CPU with AVX2 and FMA")
	}
	if *weft != "" {
		path, err := lookPath(*weft)
		if err != nil {
			return nil, fmt.Errorf("-weft: %w", err)
		}
		*weft = path
	}

	dirs, err := os.ReadDir(*suite)
	if err != nil {
		return nil, fmt.Errorf("-suite: %w", err)
	}
	var names []string
	needed := "kernel.go"
	if *hand {
		needed = handFile
	}
	for _, d := range dirs {
		if _, err := os.Stat(filepath.Join(*suite, d.Name(), needed)); err == nil {
			names = append(names, d.Name())
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("-suite: no */%s in %s", needed, *suite)
	}
	wanted := names
	if *only != "" {
		wanted = slices.Compact(slices.Sorted(strings.SplitSeq(*only, ",")))
	}
	var kernels []*kernel
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("-only: no kernel %q; there are %s", name, strings.Join(names, ","))
		}
		k, err := readKernel(name)
		if err != nil {
			return nil, err
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

func goBuild(args ...string) error {
	build := []string{"build", "-trimpath", "-buildvcs=false"}
	if runtime.GOARCH != "amd64" {
		// Keep Go from fusing multiply and add, so that it gives the contract's answer.
		build = append(build, "-gcflags=race/kernels/...=-d=fmahash=qn")
	}
	return command(work, "go", append(build, args...)...)
}

// command runs a program in dir. If that fails, the error holds what it printed.
func command(dir, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", filepath.Base(name), strings.Join(args, " "), err, strings.TrimSpace(string(out)))
	}
	return nil
}

// lookPath is exec.LookPath with a result that holds in any directory.
func lookPath(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
