package weft

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/weftsimd/weft/internal/diag"
)

// A misuse abandons a recording. Compile recovers it, and returns it as its error.
type misuse struct {
	at   diag.Pos
	what string
}

func (m misuse) Error() string { return fmt.Sprintf("%s:%d: weft: %s", m.at.File, m.at.Line, m.what) }

func misused(format string, args ...any) {
	panic(misuse{callerPos(), fmt.Sprintf(format, args...)})
}

// ownPrefix starts the name of every function of this package.
var ownPrefix = reflect.TypeFor[misuse]().PkgPath() + "."

// callerPos returns the line at which the user's code has called this package.
func callerPos() diag.Pos {
	for depth := 16; ; depth *= 4 {
		pcs := make([]uintptr, depth)
		n := runtime.Callers(2, pcs)
		if at, ok := firstOutside(pcs[:n]); ok || n < depth {
			return at
		}
	}
}

func firstOutside(pcs []uintptr) (at diag.Pos, ok bool) {
	for frames, more := runtime.CallersFrames(pcs), true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if !strings.HasPrefix(f.Function, ownPrefix) && !strings.HasPrefix(f.Function, "reflect.") {
			return diag.Pos{File: f.File, Line: f.Line}, true
		}
	}
	return diag.Pos{}, false
}

// callers holds what callerPos has found for each chain of calls. A program has only so many.
var callers sync.Map

// knownCallerPos is callerPos for functions that are called often, and seldom from far inside this package.
func knownCallerPos() diag.Pos {
	var pcs [3]uintptr
	n := runtime.Callers(3, pcs[:])
	if at, ok := callers.Load(pcs); ok {
		return at.(diag.Pos)
	}
	at, ok := firstOutside(slices.Clone(pcs[:n]))
	if !ok {
		return callerPos()
	}
	callers.Store(pcs, at)
	return at
}

var builderWords = diag.Words{
	diag.AllowFast:          "pass weft.Fast() to Compile",
	diag.PromiseIndependent: "say so with IndependentLanes",
	diag.LeaveLanes:         "move it to a loop of its own that is made by For",
}

// explain turns an error of the compiler into one of Compile.
func explain(err error) error {
	refusals, ok := errors.AsType[diag.Refusals](err)
	if !ok {
		return fmt.Errorf("weft: %w", err)
	}
	all := make([]error, len(refusals))
	for i, r := range refusals {
		at := r.Pos
		r.Pos = diag.Pos{}
		all[i] = misuse{at, r.In(&builderWords).Error()}
	}
	return errors.Join(all...)
}
