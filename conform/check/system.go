package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

func goTool(env []string, args ...string) error {
	all := append([]string{"GOAMD64=v1", "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false"}, env...)
	if out, err := run(mod, all, append([]string{"go"}, args...)...); err != nil {
		return fmt.Errorf("%s go %s: %v\n%s", strings.Join(env, " "), strings.Join(args, " "), err, out)
	}
	return nil
}

// run returns a command's stdout and stderr together.
func run(dir string, env []string, args ...string) (string, error) {
	limit := 2 * time.Minute
	switch filepath.Base(args[0]) {
	case "go":
		limit = 10 * time.Minute // the build cache may be cold
	case "avx512-run":
		limit = 24 * time.Hour // it keeps its own limit, AVX512_TIMEOUT
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	var out bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &out, &out, time.Second
	cmd.Env = append(cmd.Environ(), env...)
	err := cmd.Run()
	if ctx.Err() != nil {
		err = fmt.Errorf("still running after %v", limit)
	}
	return out.String(), err
}

func parallel(n int, f func(int)) {
	var wg sync.WaitGroup
	slots := make(chan bool, runtime.GOMAXPROCS(0))
	for i := range n {
		slots <- true
		wg.Go(func() { f(i); <-slots })
	}
	wg.Wait()
}

// snapshot maps the name of each file in dir to its text.
func snapshot(dir string) map[string]string {
	files := map[string]string{}
	for _, e := range must(os.ReadDir(dir)) {
		if !e.IsDir() {
			files[e.Name()] = string(must(os.ReadFile(filepath.Join(dir, e.Name()))))
		}
	}
	return files
}

func write(path string, data []byte) {
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, data, 0o666))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
