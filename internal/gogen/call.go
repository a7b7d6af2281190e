package gogen

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/mach"
)

// call returns the block that stands for a unit: it calls the best routine that the CPU has, panics
// if that reports a trap, assigns the results, and takes the exit.
func (p *kernelPrinter) call(u *gofront.Unit) string {
	var text strings.Builder
	printf := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	printf("{")
	switch s := u.Loop.(type) {
	case *ast.ForStmt:
		if u.InitInGo {
			printf("%s", p.copy(s.Init.Pos(), s.Init.End()))
		}
	case *ast.RangeStmt:
		if u.Ranged != nil {
			printf("%s := %s", p.variable(u.Ranged), p.copy(s.X.Pos(), s.X.End()))
		}
	}
	for _, v := range p.unread(u) {
		printf("_ = %s", p.variable(v))
	}
	results, traps := p.dispatch(u, printf)
	if traps != nil {
		printf("if %s != 0 {\n%s(%s) // in the loop at %s\n}", traps[0].Name, p.panicFunc(), strings.Join(slotNames(traps), ", "),
			p.place(u.Loop.Pos()))
	}
	for _, out := range u.Outputs {
		printf("%s = %s", p.leaf(out.Leaf), p.result(out, results))
	}
	for i, e := range u.Exits {
		printf("if %s == %d {", results[len(results)-1].Name, i+1)
		p.exit(e, results, printf)
		printf("}")
	}
	return text.String() + "}"
}

// unread returns the variables that only the loop used, and that no routine needs. Go would reject them.
func (p *kernelPrinter) unread(u *gofront.Unit) []*types.Var {
	vars := slices.Clone(u.Free)
	if u.Ranged != nil {
		vars = append(vars, u.Ranged)
	}
	inputs := p.routines[u][p.arch.tiers[0]].inputs
	return slices.DeleteFunc(vars, func(v *types.Var) bool {
		return v.Kind() == types.ParamVar || v.Kind() == types.ResultVar || v.Kind() == types.RecvVar ||
			slices.ContainsFunc(inputs, func(in gofront.Input) bool { return in.Var == v })
	})
}

// dispatch prints the calls of a unit's routines, and returns the variables that take their results.
func (p *kernelPrinter) dispatch(u *gofront.Unit, printf func(string, ...any)) (results, traps []mach.Slot) {
	named := func(slots []mach.Slot) (vars []mach.Slot) {
		for _, s := range slots {
			s.Name = p.names.own(s.Name)
			vars = append(vars, s)
		}
		return vars
	}
	tiers := p.arch.tiers
	results = slices.Clone(p.routines[u][tiers[0]].layout.Results)
	for i := range results {
		results[i].Name = p.names.own("r" + strconv.Itoa(i))
	}
	calls := make([]string, len(tiers))
	for i, t := range tiers {
		r := p.routines[u][t]
		var args []string
		for j, in := range r.inputs {
			args = append(args, p.argument(in, r.layout.Params[j]))
		}
		for range r.layout.Keeps {
			args = append(args, p.predeclared("nil"))
		}
		calls[i] = r.name + "(" + strings.Join(args, ", ") + ")"
		if len(r.layout.Traps) > 0 {
			traps = named(r.layout.Traps)
		}
		if vars := slotNames(slices.Concat(results, named(r.layout.Traps))); len(vars) > 0 && len(tiers) == 1 {
			calls[i] = strings.Join(vars, ", ") + " := " + calls[i]
		} else if len(vars) > 0 {
			calls[i] = strings.Join(vars, ", ") + " = " + calls[i]
		}
	}
	if len(tiers) == 1 {
		printf("%s", calls[0])
		return results, traps
	}
	for _, s := range slices.Concat(results, traps) {
		printf("var %s %s", s.Name, p.slotType(s))
	}
	printf("switch {")
	for i, t := range tiers[:len(tiers)-1] {
		printf("case %s:\n%s", p.gate(t), calls[i])
	}
	printf("default:\n%s\n}", calls[len(tiers)-1])
	return results, traps
}

func slotNames(slots []mach.Slot) (names []string) {
	for _, s := range slots {
		names = append(names, s.Name)
	}
	return names
}

func (p *kernelPrinter) variable(v *types.Var) string {
	switch {
	case v.Parent() == nil: // made up by the front end
		return p.names.own(v.Name())
	case v.Parent() == v.Pkg().Scope():
		return p.global(v)
	}
	return p.local(v)
}

func (p *kernelPrinter) leaf(l gofront.Leaf) string { return p.variable(l.Var) + l.Path }

// builtins holds the function that gives each part of a leaf, where Go has one.
var builtins = map[gofront.Part]string{gofront.Real: "real", gofront.Imag: "imag", gofront.Len: "len", gofront.Cap: "cap"}

func (p *kernelPrinter) argument(in gofront.Input, slot mach.Slot) string {
	x := p.leaf(in.Leaf)
	switch _, isSlice := in.Type.Underlying().(*types.Slice); {
	case in.Part == gofront.Whole && isBasic(in.Type, slot):
		return x
	case in.Part == gofront.Address:
		x = "&" + x
	case in.Part == gofront.Data && isSlice:
		x = p.unsafe("SliceData") + "(" + x + ")"
	case in.Part == gofront.Data && types.Identical(in.Type, types.Typ[types.String]):
		x = p.unsafe("StringData") + "(" + x + ")"
	case in.Part == gofront.Data:
		x = p.unsafe("StringData") + "(" + p.predeclared("string") + "(" + x + "))"
	case in.Part != gofront.Whole:
		x = p.predeclared(builtins[in.Part]) + "(" + x + ")"
	}
	return p.slotType(slot) + "(" + x + ")"
}

// isBasic reports whether typ is the very type of a slot.
func isBasic(typ types.Type, slot mach.Slot) bool {
	basic, ok := typ.(*types.Basic)
	return ok && basic.Name() == slot.Type
}

// result returns the new value of a leaf.
func (p *kernelPrinter) result(out gofront.Output, results []mach.Slot) string {
	parts := slotNames(results[out.First:])
	x := parts[0]
	switch basic, ok := out.Type.Underlying().(*types.Basic); {
	case !ok:
		return p.leaf(out.Leaf) + "[" + strings.Join(parts[:3], ":") + "]"
	case basic.Info()&types.IsString != 0:
		return p.leaf(out.Leaf) + "[" + strings.Join(parts[:2], ":") + "]"
	case basic.Info()&types.IsComplex != 0:
		x = p.predeclared("complex") + "(" + strings.Join(parts[:2], ", ") + ")"
	case isBasic(out.Type, results[out.First]):
		return x
	}
	return p.typeName(out.Type) + "(" + x + ")"
}

func (p *kernelPrinter) exit(e gofront.Exit, results []mach.Slot, printf func(string, ...any)) {
	var values []string
	for _, v := range e.Vars {
		outputs := slices.DeleteFunc(slices.Clone(e.Outputs), func(out gofront.Output) bool { return out.Var != v })
		if e.Computed && len(outputs) == 1 && outputs[0].Path == "" {
			values = append(values, p.result(outputs[0], results))
			continue
		}
		values = append(values, p.variable(v))
		printf("var %s %s", p.variable(v), p.typeName(v.Type()))
		for _, out := range outputs {
			printf("%s = %s", p.leaf(out.Leaf), p.result(out, results))
		}
	}
	if e.Computed {
		printf("return %s", strings.Join(values, ", "))
	} else {
		printf("%s", p.copy(e.Stmt.Pos(), e.Stmt.End()))
	}
}
