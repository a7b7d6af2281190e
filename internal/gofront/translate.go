package gofront

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// A translator makes one attempt at one unit. It gives up by panicking with a revision or a refusal.
type translator struct {
	b      *ir.Builder
	pkg    *Package
	kernel *Kernel
	unit   *Unit
	plan   plan
	frame  *frame

	pos       token.Pos // of what is being translated, in the kernel's package
	statement ast.Stmt  // the innermost of the kernel's own
	inHeader  bool      // in the part of the unit's loop that runs once, before it
	spent     int
	depth     int // the binary operators whose operands are being translated

	lanes      ir.Value // the marked loop, while inside it
	invariants map[ir.Value]bool
	widened    map[extension]ir.Value
	grains     map[ir.Value]int64 // by offset of an element: its size
	strict     bool               // floats must be exactly Go's, even in the marked loop
	borrowing  bool               // large arrays are read where they lie, without a copy
	log        effects

	shapes   map[types.Type][]leaf
	portable map[types.Object]bool
	globals  map[string]*variable
	boundary
}

// A frame is the unit's own code, or a call that is being inlined.
type frame struct {
	caller      *frame
	src         *source
	decl        *ast.FuncDecl
	typeArgs    []types.Type
	substituted map[types.Type]types.Type
	foreign     bool // in another package, or called from one: positions stay at the call

	vars    map[*types.Var]*variable
	mutated map[*types.Var]bool
	ready   map[ast.Expr]value // evaluated ahead of their turn
	targets []target

	results  []*variable
	returned ir.Value // the block that a return leaves
}

func newFrame(src *source, decl *ast.FuncDecl) *frame {
	return &frame{
		src: src, decl: decl, substituted: map[types.Type]types.Type{},
		vars: map[*types.Var]*variable{}, ready: map[ast.Expr]value{},
	}
}

func (f *frame) typeOf(e ast.Expr) types.Type {
	return types.Default(f.substitute(f.src.info.TypeOf(e)))
}

func (t *translator) typeOf(e ast.Expr) types.Type { return t.frame.typeOf(e) }
func (t *translator) info() *types.Info            { return t.frame.src.info }

// at says that what follows comes from n.
func (t *translator) at(n ast.Node) {
	if !t.frame.foreign {
		t.pos = n.Pos()
		t.b.Pos = t.b.Pool.PosOf(t.pkg.Position(t.pos))
	}
}

// A plan holds the revisions that earlier attempts have made.
type plan map[revision]bool

// A revision gives up a hope about the variable, loop, call or statement at pos.
type revision struct {
	change change
	pos    token.Pos
	leaf   int
}

type change uint8

const (
	keepInMemory change = iota // a variable needs an address
	reassign                   // a leaf that is a reference changes
	copyArrays                 // memory changes while a call or range loop has a large array by value
	keepRolled                 // a loop is too large to unroll
	retest                     // a loop's test may still pass after the trips that were counted
	watchBound                 // its bound may change
	watchStep                  // its step may change, or panic
	stopCounting               // a loop is not a counted one after all
	leaveHeader                // the start of the unit's loop needs Go
	skip                       // a statement has been refused, and the search for more goes on
)

func (t *translator) planned(c change, pos token.Pos) bool {
	return t.plan[revision{change: c, pos: pos}]
}

func (t *translator) revise(c change, pos token.Pos) { panic(revision{change: c, pos: pos}) }

// refuse gives up on the unit. With no text, it is for a consequence of an earlier refusal.
func (t *translator) refuse(what, why, fix string) {
	if f := t.frame; f.foreign && what != "" {
		what += fmt.Sprintf(" (in %s.%s)", f.src.types.Name(), funcKey(f.decl, f.decl.Name.Name))
	}
	panic(diag.Refusal{Pos: t.pkg.Position(t.pos), What: what, Why: why, Fix: fix})
}

// refuseUse refuses something that lanes have no form of.
func (t *translator) refuseUse(n ast.Node, what, why string) {
	t.at(n)
	t.refuse("cannot "+what+" in a marked loop", why, "do that before or after the loop")
}

// invariant reports whether v is plainly the same in all iterations of the marked loop.
func (t *translator) invariant(v ir.Value) bool {
	b := t.b
	if t.lanes == ir.None || v < t.lanes || b.IsConst(v) || b.Op(v) == ir.Param && b.Target(v) == ir.None {
		return true
	}
	is, known := t.invariants[v]
	if !known && b.Op(v).IsPure() {
		is = true
		for _, a := range b.Args(v) {
			is = is && t.invariant(a)
		}
		t.invariants[v] = is
	}
	return is
}

func choose[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}
