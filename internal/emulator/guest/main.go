// Guest is the part of the emulator command that runs where there is AVX-512. It finds its work in ./testdata:
//
//	amd64.test     the tests of package amd64, with what they recorded in amd64.functions
//	*.recordings   a stream of irrun.Recording
//	*.driver       a driver of package kernelfuzz, with its input in *.cases
//
// Each runs in a process of its own, so that a crash can be pinned on one case.
package main

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/irrun"
	"github.com/weftsimd/weft/internal/kernelfuzz/driver"
)

func main() {
	log.SetFlags(0)
	if !backend.AVX512.Runs() {
		log.Fatal("this CPU has no AVX-512")
	}
	if slices.Contains(os.Args, "-replay") {
		replay()
		return
	}
	entries, err := os.ReadDir("testdata")
	errs := []error{err}
	for _, entry := range entries {
		var summary string
		switch path := filepath.Join("testdata", entry.Name()); filepath.Ext(path) {
		case ".test":
			summary, err = runTests(path)
		case ".recordings":
			summary, err = runRecordings(path)
		case ".driver":
			summary, err = runDriver(path)
		default:
			continue
		}
		fmt.Printf("%s: %s\n", entry.Name(), summary)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		log.Fatal("FAIL\n", err)
	}
	fmt.Println("ok")
}

// run returns what a program prints. If it fails, the error has the start of its complaint.
func run(input []byte, args ...string) ([]byte, error) {
	cmd := exec.Command(args[0], args[1:]...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(input), &stderr, append(os.Environ(), "GOGC=400")
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w\n%.400s", err, &stderr)
	}
	return out, err
}

func runTests(path string) (string, error) {
	out, err := run(nil, path, "-test.v", "-test.run", "^Test(EveryRegisterSurvivesAYield|Replay)$")
	if err != nil {
		return "failed", fmt.Errorf("%w\n%s", err, out)
	}
	return fmt.Sprint(bytes.Count(out, []byte("\n--- PASS")), " passed"), nil
}

// A verdict is what replay prints before a recording, and again after it if it fails.
type verdict struct{ Name, Failure string }

func replay() {
	debug.SetMemoryLimit(512 << 20)
	recordings, verdicts := gob.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var r irrun.Recording
		err := recordings.Decode(&r)
		if err == io.EOF {
			return
		}
		if err = errors.Join(err, verdicts.Encode(verdict{Name: r.Name})); err != nil {
			log.Fatal(err)
		}
		if failure := r.Replay(); failure != nil {
			if err := verdicts.Encode(verdict{Failure: failure.Error()}); err != nil {
				log.Fatal(err)
			}
		}
	}
}

func runRecordings(path string) (string, error) {
	input, err := os.ReadFile(path)
	if err != nil {
		return "unreadable", err
	}
	out, crash := run(input, os.Args[0], "-replay")
	var names []string
	var errs []error
	for verdicts, v := json.NewDecoder(bytes.NewReader(out)), (verdict{}); verdicts.Decode(&v) == nil; {
		if v.Failure != "" {
			errs = append(errs, errors.New(v.Failure))
		} else {
			names = append(names, v.Name)
		}
	}
	if crash != nil {
		errs = append(errs, fmt.Errorf("a crash at %v: %w", names[max(len(names)-1, 0):], crash))
	}
	return fmt.Sprintf("%d ran, %d failed", len(names), len(errs)), errors.Join(errs...)
}

func runDriver(path string) (string, error) {
	var cases []driver.Case
	input, err := os.ReadFile(strings.TrimSuffix(path, ".driver") + ".cases")
	if err = errors.Join(err, json.Unmarshal(input, &cases)); err != nil {
		return "unreadable", err
	}
	out, crash := run(input, path)
	verdicts := json.NewDecoder(bytes.NewReader(out))
	var errs []error
	ran := 0
	for _, c := range cases {
		var v driver.Verdict
		if ran++; verdicts.Decode(&v) != nil {
			errs = append(errs, fmt.Errorf("the kernel from seed %d crashes: %v", c.Seed, crash))
			break
		}
		if v.Difference != "" {
			errs = append(errs, fmt.Errorf("the kernel from seed %d differs from Go: %.600s", c.Seed, v.Difference))
		}
	}
	return fmt.Sprintf("%d ran, %d failed", ran, len(errs)), errors.Join(errs...)
}
