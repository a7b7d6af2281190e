// Package spmd runs the iterations of marked loops in SIMD lanes.
//
// It rests on one idea: vector code only ever runs iterations in which nothing unusual happens.
// Whenever a lane would leave the loop or fail a check, or memory overlaps in a way that matters,
// the vector code gives up before it has stored anything, and a scalar copy of the loop carries on
// from there. So exits and traps happen exactly as they are written, and need no masks.
//
// Each step is a pass from IR to IR that the interpreter can run:
//
//   - [Counters] replaces variables that step evenly by functions of the loop's counter.
//   - [Edges] peels off the first and last iterations of a stencil, where its neighbours are clamped.
//   - [Speculate] splits a loop into an Attempt and the scalar loop that finishes it. It finds the
//     range of iterations in which the affine checks pass, and keeps fixed places in registers.
//   - [Unwrap] ends the Attempt before a narrow index wraps, so that the index is affine.
//   - [Separate] brings reductions, however they are spelled, into one form.
//   - [Converge] turns the branches that only choose a value, or what to store, into selects.
//   - [Peel] copies out the first trip of an inner loop that the lanes all start alike.
//   - [Confine] converts the floats that become indexes to 32 bits, after a test.
//   - [Uncount] gives an inner loop whose trip count differs between lanes an ordinary exit.
//   - [Predicate] replaces the branches that lanes take differently by masks, still on scalars.
//   - [Specialise] adds a version of a loop for parameters that are smaller than their types.
//   - [Idioms] finds saturation, averages and the like in the wider arithmetic that spells them.
//   - [Shorten] keeps the counts and indexes that inner loops carry in 32 bits.
//   - [Narrow] moves integer arithmetic into the smallest elements that give the same answer.
//   - [Widen] decides what may pass between iterations, through values and through memory, and
//     refuses the rest. It then chooses a number of lanes and makes the vector loops.
package spmd
