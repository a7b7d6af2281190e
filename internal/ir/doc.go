// Package ir is weft's intermediate representation: typed SSA over structured regions.
//
// # Values
//
// A type is an element times a number of lanes, and ops never mention the width: the same add
// serves one int64 and 32 bytes. Integers have no sign; the ops that care come in pairs. Every op
// gives an answer for all operands, so pure ops can run anywhere, and whatever must stop the
// program is an explicit check. Constants are operands: they belong to no body.
//
// # Control
//
// A body is a list of instructions that ends in a jump, or in a region that nothing breaks from.
// A jump names any enclosing region: break leaves it and gives its results, continue repeats it
// and gives its parameters. A value is visible from its definition to the end of its body, so
// nesting is dominance.
//
//	func halvings(xs ptr, out ptr, n i64 length) {
//		for.lanes L0 i = 0, n () {
//			c = load f32 xs[i*4]
//			steps = loop L1(x = c, k = i32(0)) {
//				small = flt x, 1
//				if L2 small {
//					break L1(k)
//				}
//				half = fmul x, 0.5
//				next = add k, 1
//				continue L1(half, next)
//			}
//			store out[i*4], steps
//			continue L0()
//		}
//		return
//	}
//
// The mark on a for loop asks for its iterations to run in lanes, and does not change its meaning.
// But the vectoriser takes a mask to mean that nothing uses the lanes that are off, so a front end
// that wants zero there must branch around the load.
//
// # Memory
//
// An access names a buffer, an index, a scale and a displacement. A buffer is a root, or a [Span]
// or [PtrAdd] of one. A root is a real Go pointer: a parameter, a [Local], a [Data], or one that
// was loaded, selected or passed to a region. Only roots may be selected or passed, and none may be
// stored, so after a [Poll] has moved the stack every pointer can be rebuilt from its root.
//
// # Passes
//
// A [Builder] folds, simplifies and shares instructions as they arrive, and turns mutable
// variables into SSA. A pass copies a function through a new builder with [Rewrite], so there are
// no use lists to maintain and no analysis goes stale; [Clean] then drops what is dead.
// Copying is cheap where nothing has changed, a pass asks [Func.MayHave] whether it need copy at
// all, and the memory of each copy and [Table] serves the next.
package ir
