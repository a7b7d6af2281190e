// Package llvm is a second back end: it prints vector IR as LLVM IR, has LLVM's opt and llc compile
// that in subprocesses, and links the object into code that package jit runs like our own.
//
// It takes the IR before it is legalised, so the two back ends share the vectoriser and nothing after
// it. Where they disagree one of them is wrong, and where only ours is slow the vectoriser is not to blame.
//
// A function goes through four steps: its polls become returns (yield.go), it is printed (print.go,
// ops.go), compiled (tools.go), and linked (object.go) behind a thunk that lends it a stack (thunk.go).
package llvm

import (
	"context"
	"fmt"
	"runtime"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// A Program is a compiled function.
type Program struct {
	function
	arch  *arch
	stack int    // the most that LLVM's code uses
	image []byte // that code and its data, after room for the thunk
	entry int
}

// Layout returns the layout of the function's arguments and results.
func (p *Program) Layout() mach.Layout { return p.layout }

// Frame returns the bytes of stack that the function needs.
func (p *Program) Frame() int { return p.frame + p.stack }

// Code returns the machine code, for package jit. It must be mapped at the start of a page.
func (p *Program) Code() []byte { return p.code(false) }

// RestlessCode is Code, but yields at every poll whether asked to or not. It is for tests.
func (p *Program) RestlessCode() []byte { return p.code(true) }

func (p *Program) code(restless bool) []byte {
	code := append([]byte(nil), p.image...)
	copy(code, p.arch.thunk(thunk{entry: p.entry, frame: p.Frame(), restless: restless}))
	return code
}

// Loadable returns an error unless LLVM's code can be loaded on this system.
func Loadable() error { return loadable(runtime.GOOS, runtime.GOARCH) }

func loadable(goos, goarch string) error {
	if _, err := archOf(goarch); err != nil || goos != "linux" {
		return fmt.Errorf("llvm: this back end runs on linux/amd64 and linux/arm64, not on %s/%s; use the native one", goos, goarch)
	}
	return nil
}

// Compile compiles functions, as compile.Vectorise leaves them, for Linux on the architecture. If
// that is the host's, the code is for this very CPU. Starting LLVM takes longer than compiling a
// small function does, so it pays to pass many.
func (t *Tools) Compile(ctx context.Context, goarch string, fs ...*ir.Func) ([]*Program, error) {
	a, m, err := prepare(goarch, fs)
	if err != nil {
		return nil, err
	}
	return t.link(ctx, a, m)
}

// CompileModule compiles a module that was written by other means, for this machine, and links the
// function of that name. It takes the argument block, never yields, and returns an i64 of zero.
func (t *Tools) CompileModule(ctx context.Context, text, name string) (*Program, error) {
	a, err := archOf(runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	programs, err := t.link(ctx, a, &module{text: append(a.header(), text...), functions: []function{{symbol: name, frame: frameHeader}}})
	if err != nil {
		return nil, err
	}
	return programs[0], nil
}

func (t *Tools) link(ctx context.Context, a *arch, m *module) ([]*Program, error) {
	data, err := t.compile(ctx, a, m.text, "obj")
	if err != nil {
		return nil, err
	}
	o, err := readObject(a, data)
	programs := make([]*Program, len(m.functions))
	for i := 0; i < len(programs) && err == nil; i++ {
		programs[i], err = o.link(m.functions[i])
	}
	if err != nil {
		return nil, failure("cannot load the output of %s: %v", t.llc, err)
	}
	return programs, nil
}

// Assembly returns the code that Compile gives for f, in LLVM's syntax.
func (t *Tools) Assembly(ctx context.Context, goarch string, f *ir.Func) (string, error) {
	a, m, err := prepare(goarch, []*ir.Func{f})
	if err != nil {
		return "", err
	}
	text, err := t.compile(ctx, a, m.text, "asm")
	return string(text), err
}

// Print returns the module that Compile gives to LLVM. It needs no LLVM itself.
func Print(goarch string, fs ...*ir.Func) (string, error) {
	_, m, err := prepare(goarch, fs)
	if err != nil {
		return "", err
	}
	return string(m.text), nil
}

func prepare(goarch string, fs []*ir.Func) (*arch, *module, error) {
	a, err := archOf(goarch)
	if err != nil {
		return nil, nil, err
	}
	m, err := newModule(a, fs)
	return a, m, err
}
