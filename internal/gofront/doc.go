// Package gofront finds the kernels of Go packages and translates their marked loops to scalar IR.
//
// The translation is sequential and faithful: run in order, the IR does what the Go does, panics
// included. Whether iterations may run side by side is decided later, on the IR.
//
// # Units
//
// A [Unit] is the loop that becomes one IR function: a marked loop, or the outermost loop around it
// that can be translated too. The variables that it reads from the rest of the kernel are its
// parameters, and those that it assigns are its results. Everything else stays Go.
//
// # Values
//
// Every call is inlined and every struct and small array is taken apart, so a Go value is a flat
// list of cells: numbers, and references. A reference (a slice, string or pointer) is a root pointer
// and integers. Slicing and indexing change only the integers, which may then differ between lanes.
//
// # Revisions
//
// The translator hopes for the best: that a variable can live in registers, that a loop's bound
// does not change, that a short loop is worth unrolling. When a hope proves false it notes that in
// its plan and starts the unit again. Plans only grow, so this ends, and no analysis has to predict
// what inlining will bring to light.
package gofront
