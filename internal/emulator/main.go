// Emulator tests the AVX-512 back end on any linux/amd64 machine. From the module's root:
//
//	go run ./internal/emulator                                # a sample, in a few minutes
//	go run ./internal/emulator -programs 5000 -kernels 1000 -backend
//
// It runs the file tests, random IR programs and random Go kernels, natively if the CPU has AVX-512 and
// otherwise under Bochs, which avx512-run drives. That guest is slow and has no Go toolchain, so everything
// is compiled and every expected result computed here, and the guest only executes, all in one boot.
//
// Without the emulator it says so and succeeds, unless CI is true.
package main

import (
	"context"
	_ "embed"
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/filetest"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irfuzz"
	"github.com/weftsimd/weft/internal/irrun"
	"github.com/weftsimd/weft/internal/kernelfuzz"
	"github.com/weftsimd/weft/internal/needed"
)

var (
	files    = flag.String("files", "internal/filetest/testdata", "the `directory` of the file tests, or empty for none")
	programs = flag.Int("programs", 200, "how many random IR programs to run")
	kernels  = flag.Int("kernels", 40, "how many random Go kernels to run")
	seed     = flag.Uint64("seed", 1, "the seed of the first program, and of the first kernel")
	backEnd  = flag.Bool("backend", false, "run package amd64's random tests of every instruction too")
)

//go:embed avx512-run
var script []byte

const module = "github.com/weftsimd/weft/"

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := missingTool(); err != nil {
		if log.Print("cannot run AVX-512 code: ", err); needed.Always() {
			os.Exit(1)
		}
		return
	}
	debug.SetGCPercent(800) // the heap is small, and nearly all garbage
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func missingTool() error {
	if backend.AVX512.Runs() {
		return nil
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return errors.New("the emulator needs linux/amd64")
	}
	for _, tool := range []string{"bochs", "xorriso", "cpio", "script"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%s is not installed; internal/emulator/avx512-run lists the packages", tool)
		}
	}
	return nil
}

// run fills a directory with what package guest expects, and runs that there. What fails on the host
// is reported at the end, so that the rest still runs.
func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "weft-avx512-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	data, guest, weft := filepath.Join(dir, "testdata"), filepath.Join(dir, "guest"), filepath.Join(dir, "weft")
	if err := errors.Join(
		os.Mkdir(data, 0o777),
		goCommand(ctx, "build", "-o", guest, module+"internal/emulator/guest"),
		goCommand(ctx, "test", "-c", "-o", filepath.Join(data, "amd64.test"), module+"internal/amd64"),
	); err != nil {
		return err
	}
	failures := errors.Join(recordFiles(data), recordPrograms(ctx, data), exportKernels(ctx, weft, data), recordBackEnd(ctx, data))

	args := []string{guest}
	if !backend.AVX512.Runs() {
		args = append([]string{filepath.Join(dir, "avx512-run")}, args...)
		if err := os.WriteFile(args[0], script, 0o777); err != nil {
			return err
		}
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, os.Stdout, os.Stderr
	cmd.Env = append([]string{fmt.Sprint("AVX512_TIMEOUT=", 3600+*programs+10**kernels)}, os.Environ()...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return errors.Join(failures, cmd.Run())
}

// goCommand builds a static program, as the guest has no libraries.
func goCommand(ctx context.Context, verb string, args ...string) error {
	cmd := exec.CommandContext(ctx, "go", append([]string{verb, "-buildvcs=false", "-ldflags=-s"}, args...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return cmd.Run()
}

// record writes the n recordings that nth gives to a file, leaving out those that are nil.
func record(path string, n int, nth func(i int) (*irrun.Recording, error)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	var (
		mutex   sync.Mutex // guards encoder and errs
		encoder = gob.NewEncoder(file)
		errs    []error
		workers sync.WaitGroup
	)
	step := runtime.GOMAXPROCS(0)
	for first := range step {
		workers.Go(func() {
			for i := first; i < n; i += step {
				r, err := nth(i)
				mutex.Lock()
				if r != nil {
					err = encoder.Encode(r)
				}
				errs = append(errs, err)
				mutex.Unlock()
			}
		})
	}
	workers.Wait()
	return errors.Join(append(errs, file.Close())...)
}

func recordFiles(dir string) error {
	if *files == "" {
		return nil
	}
	var tests []filetest.Test
	err := filepath.WalkDir(*files, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".ir" {
			return err
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		more, err := filetest.Parse(name, string(text))
		tests = append(tests, more...)
		return err
	})
	return errors.Join(err, record(filepath.Join(dir, "files.recordings"), len(tests), func(i int) (*irrun.Recording, error) {
		return tests[i].Record(backend.AVX512)
	}))
}

// recordPrograms leaves out those that are refused, which package irfuzz judges.
func recordPrograms(ctx context.Context, dir string) error {
	return record(filepath.Join(dir, "programs.recordings"), *programs, func(i int) (r *irrun.Recording, err error) {
		if ctx.Err() != nil {
			return nil, nil
		}
		name, p := fmt.Sprint("the program from seed ", *seed+uint64(i)), irfuzz.Generate(*seed+uint64(i))
		f, err := ir.Parse(name, p.Text)
		if err != nil {
			return nil, err
		}
		compiled, err := irrun.CompileFor(f, backend.AVX512)
		if err == nil {
			r, err = compiled.Record(name, p.Calls)
		}
		if _, refused := err.(diag.Refusals); refused || err == nil {
			return r, nil
		}
		return nil, fmt.Errorf("%s: %s", name, irfuzz.Kind(err))
	})
}

// recordBackEnd runs package amd64's random tests, which record whatever this CPU cannot run.
func recordBackEnd(ctx context.Context, dir string) error {
	if !*backEnd {
		return nil
	}
	cmd := exec.CommandContext(ctx, filepath.Join(dir, "amd64.test"), "-record", filepath.Join(dir, "amd64.functions"),
		"-test.run", "^Test(EveryNativeOp|Shuffles|InsertChains|Memory|Conditions|MasksAndTernaryLogic)$/avx512")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

func exportKernels(ctx context.Context, weft, dir string) error {
	if *kernels == 0 {
		return nil
	}
	if err := goCommand(ctx, "build", "-o", weft, module+"cmd/weft"); err != nil {
		return err
	}
	config := kernelfuzz.Config{Weft: []string{weft}, Seed: *seed, Kernels: *kernels, Patience: time.Minute, Export: dir}
	report, err := kernelfuzz.Run(ctx, config)
	for _, f := range report.Failures {
		err = errors.Join(err, fmt.Errorf("the kernel from %v", f))
	}
	return err
}
