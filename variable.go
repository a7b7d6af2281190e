package weft

import (
	"fmt"
	"unsafe"

	"github.com/weftsimd/weft/internal/ir"
)

// A Var holds a V that can change: it is a local variable, or a field of the arguments.
type Var[V Value] struct {
	_     [0]func(V)
	scope *scope
	local ir.Var
	field *memory
}

// NewVar declares a variable, which lives until the end of the current body. It costs nothing:
// like any value, it is kept in a register where that pays.
func NewVar[V Value](initial V) Var[V] {
	typeOf[V]()
	b, v := initial.unwrap().open()
	var name string
	if !b.ir.Type(v).IsVector() { // then Lanes may have to say that it cannot carry it
		name = fmt.Sprint("the Var of line ", knownCallerPos().Line)
	}
	return Var[V]{scope: b.scope, local: b.ir.NewVar(name, v)}
}

// Field returns a field of the arguments, given its address in the struct that [Compile] passed.
// It may be in a nested struct or array, but not behind a pointer.
func Field[T Number](b *Builder, field *T) Var[Val[T]] { return fieldVar[Val[T]](b, field) }

// BoolField is [Field] for a bool.
func BoolField(b *Builder, field *bool) Var[Bool] { return fieldVar[Bool](b, field) }

func fieldVar[V Value, T Number | bool](b *Builder, field *T) Var[V] {
	return Var[V]{scope: b.open().top, field: b.inArguments(unsafe.Pointer(field), 1, unsafe.Sizeof(*field))}
}

// open returns v's Builder, if v can be used there.
func (v Var[V]) open() *Builder {
	b := v.scope.builder("Var")
	b.reach(v.scope, "Var")
	if v.field == nil && v.scope.fn != b.ir {
		misused("a function cannot use another's Var; pass its value, or share a field or an array")
	}
	return b
}

// Get returns the value that v holds at this point.
func (v Var[V]) Get() V {
	b := v.open()
	if v.field != nil {
		return Slice[V]{m: v.field}.At(b.Int(0))
	}
	return wrap[V](b.made(b.ir.Get(v.local)))
}

// Set assigns x to v.
func (v Var[V]) Set(x V) {
	b := v.open()
	if v.field != nil {
		Slice[V]{m: v.field}.Set(b.Int(0), x)
		return
	}
	b.ir.Set(v.local, b.use(x.unwrap()))
}
