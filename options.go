package weft

import (
	"fmt"
	"slices"
	"strings"
)

// An Option adjusts [Compile]: a [Backend], [Fast] or [MaxDepth].
type Option interface{ apply(*settings) }

type settings struct {
	backend Backend
	fast    bool
	depth   int
}

const (
	defaultDepth = 1000
	deepest      = 1 << 20 // far more frames than any stack holds
)

func (s settings) check() error {
	if s.depth < 1 || s.depth > deepest {
		return fmt.Errorf("weft: MaxDepth is %d, but must be from 1 to %d", s.depth, deepest)
	}
	_, err := s.backend.MarshalText()
	return err
}

type option func(*settings)

func (o option) apply(s *settings) { o(s) }

// Fast allows float arithmetic to be fused and reordered, which a float sum in [Builder.Lanes] needs,
// and reciprocals and their roots to be 4 ULP off. Results may then differ between back ends and
// CPUs. It never assumes that values are finite.
func Fast() Option { return option(func(s *settings) { s.fast = true }) }

// MaxDepth sets how deep calls of the functions made by [Define] may nest. The default is 1000.
// Room for that many frames is taken from the calling goroutine's stack, and is limited to 1 MiB.
func MaxDepth(calls int) Option { return option(func(s *settings) { s.depth = calls }) }

// A Backend is a way to run a function. As an [Option], it chooses that way.
type Backend int

// The back ends.
const (
	// Native, the default, is weft's own code generator, for amd64 with AVX2 or AVX-512 and for
	// arm64. On any other CPU, and where the system has no executable memory, it gives way to Interpreter.
	Native Backend = iota

	// Interpreter runs anywhere and gives the same answers, hundreds of times more slowly.
	Interpreter

	// LLVM runs the opt and llc commands of LLVM 15 or later, found on PATH or through WEFT_LLVM,
	// on linux/amd64 and linux/arm64. It takes far longer to compile. If they are missing, Compile fails.
	LLVM
)

var backendNames = []string{Native: "native", Interpreter: "interp", LLVM: "llvm"}

func (b Backend) apply(s *settings) { s.backend = b }

// String returns "native", "interp" or "llvm".
func (b Backend) String() string {
	if uint(b) >= uint(len(backendNames)) {
		return fmt.Sprintf("Backend(%d)", int(b))
	}
	return backendNames[b]
}

// MarshalText returns the name that String does.
func (b Backend) MarshalText() ([]byte, error) {
	name := []byte(b.String())
	return name, new(Backend).UnmarshalText(name)
}

// UnmarshalText sets b from its name, which lets it be a flag by [flag.TextVar].
func (b *Backend) UnmarshalText(name []byte) error {
	i := slices.Index(backendNames, string(name))
	if i < 0 {
		return fmt.Errorf("weft: there is no back end %q; choose from %s", name, strings.Join(backendNames, ", "))
	}
	*b = Backend(i)
	return nil
}
