// Package qemu lets tests run Go programs for arm64 on any Linux machine.
package qemu

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"

	"github.com/weftsimd/weft/internal/needed"
)

const program = "qemu-aarch64"

// Missing returns why arm64 programs cannot run here, or nil if they can.
var Missing = sync.OnceValue(func() error {
	if _, err := exec.LookPath(program); err != nil && runtime.GOARCH != "arm64" {
		return fmt.Errorf("running arm64 code needs %s (in Debian, qemu-user): %w", program, err)
	}
	return nil
})

// Need skips t if arm64 programs cannot run here, or fails it under CI.
func Need(t needed.Test) {
	t.Helper()
	needed.Check(t, Missing())
}

// Go returns the command "go verb args" for arm64. What run and test build is emulated if it must be.
func Go(verb string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", verb)
	if runtime.GOARCH != "arm64" {
		cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0")
		if verb == "run" || verb == "test" {
			cmd.Args = append(cmd.Args, "-exec", program)
		}
	}
	cmd.Args = append(cmd.Args, args...)
	return cmd
}

// Args returns the command line that runs an arm64 binary.
func Args(binary string) []string {
	if runtime.GOARCH == "arm64" {
		return []string{binary}
	}
	return []string{program, binary}
}
