package gofront

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
)

// InternalError reports a fault of weft's own that came to light at a place in the user's source.
func InternalError(at diag.Pos, why string) diag.Refusal {
	return diag.Refusal{Pos: at, What: "internal error", Why: why, Fix: "please report this as a bug in weft"}
}

// DescribePanic says what a panic was and where it began. The deferred function that recovered it must be the caller.
func DescribePanic(cause any) error {
	const skip = 3 // runtime.Callers, this function and the deferred one
	pcs := make([]uintptr, 16)
	for frames := runtime.CallersFrames(pcs[:runtime.Callers(skip, pcs)]); ; {
		if f, more := frames.Next(); !more || !strings.HasPrefix(f.Function, "runtime.") {
			return fmt.Errorf("%v (in %s, line %d)", cause, path.Base(f.Function), f.Line)
		}
	}
}
