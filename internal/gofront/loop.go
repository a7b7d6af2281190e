package gofront

import (
	"go/ast"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// A loop is a for statement that is being translated.
type loop struct {
	stmt  ast.Stmt
	label *ast.LabeledStmt
	body  *ast.BlockStmt
	mark  mark
	stop  ir.Value // the block that break leaves
}

func (t *translator) loop(s ast.Stmt, label *ast.LabeledStmt) {
	l := &loop{stmt: s, label: label, stop: t.b.Block()}
	if t.frame.caller == nil {
		l.mark = t.kernel.marks[s]
	}
	switch s := s.(type) {
	case *ast.ForStmt:
		l.body = s.Body
		t.forLoop(l, s)
	case *ast.RangeStmt:
		l.body = s.Body
		t.rangeLoop(l, s)
	}
	t.at(s)
	t.b.End()
}

// once translates the part of a loop's header that runs first. For the unit's own loop, Go can do
// that instead if it is refused.
func (t *translator) once(l *loop, emit func()) {
	if l.stmt == t.unit.Loop && t.frame.caller == nil {
		t.inHeader = true
		emit()
		t.inHeader = false
	} else {
		emit()
	}
}

// iteration translates a loop's body.
func (t *translator) iteration(l *loop) {
	t.within(target{l.label, l.stop, t.b.Block()}, func() { t.stmts(l.body.List) })
	t.at(l.stmt)
	t.b.End()
}

func (t *translator) forLoop(l *loop, s *ast.ForStmt) {
	b := t.b
	if !t.unit.InitInGo || s != t.unit.Loop {
		t.once(l, func() { t.stmt(s.Init) })
	}
	t.at(s)
	if h := t.matchHeader(s); h != nil && !t.planned(stopCounting, s.Pos()) {
		t.countedLoop(l, h)
		return
	}
	if l.mark != 0 {
		t.refuse("cannot run this loop in lanes",
			"it must count up or down to a bound by a step, and neither they nor the counter may change in its body",
			`write it as "for i := a; i < b; i += c" or with range, or put //weft:lanes on another loop`)
	}
	t.log.loops++
	b.Loop()
	if s.Cond != nil {
		b.BreakIf(b.Not(t.condition(s.Cond)), 0, l.stop)
	}
	t.iteration(l)
	t.stmt(s.Post)
	b.End()
}

// A loop is unrolled if it makes at most this many trips, which make at most this many values.
const (
	maxUnrolledTrips  = maxSmallArray
	maxUnrolledValues = 1500
)

// repeat runs each for k from 0 up to trips.
func (t *translator) repeat(l *loop, trips ir.Value, each func(k ir.Value)) {
	b, pos := t.b, l.stmt.Pos()
	t.at(l.stmt)
	if n, ok := b.Int(trips); ok && n <= maxUnrolledTrips && l.mark == 0 && !t.planned(keepRolled, pos) {
		start := b.NumValues()
		for k := range n {
			if did := t.observe(func() { each(b.I64(k)) }); n > 1 && (did.loops > 0 || b.NumValues()-start > maxUnrolledValues) {
				t.revise(keepRolled, pos)
			}
		}
		return
	}
	t.log.loops++
	region, k, _ := b.For(ir.For, l.mark, b.I64(0), trips)
	fast := b.Fast
	b.Fast = fast || l.mark != 0 && t.kernel.Fast
	if l.mark&ir.InLanes == 0 {
		each(k)
	} else {
		t.lanes, t.invariants = region, map[ir.Value]bool{}
		each(k)
		t.lanes = ir.None
	}
	b.Fast = fast
	t.at(l.stmt)
	b.End()
}

// withCounter runs emit with a counter of the given type, made from its true value as an I64.
func (t *translator) withCounter(typ types.Type, wide ir.Value, exact bool, emit func(counter ir.Value)) {
	counter := t.b.Convert(ir.Narrow, elemOf(typ), wide)
	key := extension{counter, isUnsigned(typ)}
	if _, known := t.widened[key]; exact && !known {
		t.widened[key] = wide
		defer delete(t.widened, key)
	}
	emit(counter)
}

func (t *translator) rangeLoop(l *loop, s *ast.RangeStmt) {
	b, typ := t.b, t.typeOf(s.X)
	t.at(s)
	switch kindOf(typ) {
	case stringKind:
		t.refuse("cannot range over a string in a marked loop", "that decodes runes, and each starts where the last one ended",
			`loop over its bytes with "for i := range len(s)"`)
	case opaqueKind:
		t.requireUsable(s.X, typ)
	}
	var subject value
	var trips ir.Value
	keyType := choose(isInteger(typ), typ, types.Type(types.Typ[types.Int]))
	evaluate := func() {
		switch {
		case t.unit.Ranged != nil && s == t.unit.Loop:
			subject = t.load(t.variable(t.unit.Ranged).place())
		case arrayOf(typ) != nil && isBlank(s.Value):
			t.once(l, func() { t.length(s.X, false) })
		default:
			t.once(l, func() { subject, typ = t.rangeSubject(s.X) })
		}
	}
	t.borrow(s, evaluate, func() {
		t.at(s)
		switch {
		case arrayOf(typ) != nil:
			trips = b.I64(arrayOf(typ).Len())
		case isInteger(typ):
			zero := b.Zero(elemOf(typ).Scalar())
			trips = t.tripCount(progression{typ: typ, from: zero, to: subject[0].x, stride: b.I64(1), up: true, strict: true})
		default:
			trips = subject[0].ref.len
		}
		var held place
		if !isBlank(s.Value) && arrayOf(typ) != nil {
			held = t.temporary(typ, subject)
		}
		t.repeat(l, trips, func(k ir.Value) {
			t.withCounter(keyType, k, true, func(key ir.Value) {
				values := []value{scalar(key), nil}
				t.hoist(s.Key, s.Value)
				if held.typ != nil {
					values[1] = t.load(t.element(t.arraySequence(t.through(held)), index{Value: k}, ""))
				} else if !isBlank(s.Value) {
					values[1] = t.load(t.element(sliceSequence(subject[0].ref, typ), index{Value: k}, ""))
				}
				t.assignAll([]ast.Expr{s.Key, s.Value}, values)
				t.iteration(l)
			})
		})
	})
}

// rangeSubject evaluates what a loop ranges over. Nothing else can see the array behind a slice
// literal, or the copy that []byte(s) makes, so neither needs memory.
func (t *translator) rangeSubject(e ast.Expr) (value, types.Type) {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && t.info().Types[call.Fun].IsType() &&
		kindOf(t.typeOf(call.Args[0])) == stringKind && sizes.Sizeof(elemType(t.typeOf(e))) == 1 {
		return t.evaluate(call.Args[0]), t.typeOf(e)
	}
	if lit, ok := ast.Unparen(e).(*ast.CompositeLit); ok && kindOf(t.typeOf(e)) == sliceKind {
		array := arrayFor(t.info(), lit, t.typeOf(e))
		t.hoist(e)
		return t.compositeAs(lit, array), array
	}
	return t.evaluate(e), t.typeOf(e)
}
