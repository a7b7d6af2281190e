package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/spmd"
)

// A unit whose parallel loop can be split has a routine in Go, the driver, which does what the
// comment on spmd.Split shows with a routine in assembly for each part. The kernel calls it like any other.
type driver struct {
	lead, piece, merge, finish *routine // the last two may be nil
	parts                      []*routine
	params                     []int // those of the unit that some part uses
	unitParams                 int
}

// compileDriver returns the routine for a unit that has been split.
func compileDriver(u *gofront.Unit, split *spmd.Split, t *backend.Tier, breakEven int) (*routine, error) {
	d, of := &driver{unitParams: len(u.Inputs)}, map[*ir.Func]*routine{}
	r := &routine{driver: d, breakEven: breakEven}
	slots := make([]mach.Slot, len(u.Inputs))
	for _, part := range split.Parts() {
		compiled, err := compileFunc(part.Func, t)
		if err != nil {
			return nil, fmt.Errorf("in the %s of a parallel loop: %v", strings.ToLower(part.Name), err)
		}
		compiled.role, of[part.Func] = part.Name, compiled
		r.notes = append(r.notes, compiled.notes...)
		d.parts, r.traps = append(d.parts, compiled), append(r.traps, compiled.traps...)
		if len(compiled.layout.Traps) > 0 {
			r.layout.Traps = compiled.layout.Traps
		}
		for i, param := range compiled.params {
			if part.Func != split.Merge && param < len(slots) {
				slots[param] = compiled.layout.Params[i]
			}
		}
	}
	d.lead, d.piece, d.merge, d.finish = of[split.Lead], of[split.Piece], of[split.Merge], of[split.Finish]
	for param, slot := range slots {
		if slot.Type != "" {
			d.params, r.inputs, r.layout.Params = append(d.params, param), append(r.inputs, u.Inputs[param]), append(r.layout.Params, slot)
		}
	}
	r.layout.Results = d.lead.layout.Results[:len(u.Func.Results)]
	return r, nil
}

// inAssembly returns the routines that r is made of.
func (r *routine) inAssembly() []*routine {
	if r.driver != nil {
		return r.driver.parts
	}
	return []*routine{r}
}

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}

var trapNames = []string{"trap", "trapX", "trapY"}

// invoke returns a call of r, given an argument for each parameter that its function had, whose
// results and traps are assigned by op to the given names, each after the prefix.
func (f *goFile) invoke(r *routine, args []string, prefix string, results []string, op string) string {
	var passed []string
	for _, param := range r.params {
		passed = append(passed, args[param])
	}
	for range r.layout.Keeps {
		passed = append(passed, f.predeclared("nil"))
	}
	call := r.name + "(" + strings.Join(passed, ", ") + ")"
	if results = slices.Concat(results, trapNames[:len(r.layout.Traps)]); len(results) > 0 {
		return prefix + strings.Join(results, ", "+prefix) + " " + op + " " + call
	}
	return call
}

func (f *goFile) fields(names []string, slots []mach.Slot) (fields []string) {
	for i, s := range slots {
		fields = append(fields, names[i]+" "+f.slotType(s))
	}
	return fields
}

// define prints a driver. It allocates nothing until it knows that the loop is long.
func (f *goFile) define(r *routine) {
	d, l := r.driver, r.layout
	args, results := numbered("a", d.unitParams), numbered("r", len(l.Results))
	var params []string
	for _, param := range d.params {
		params = append(params, args[param])
	}
	f.printf("\nfunc %s(%s) (%s) {\n", r.name, strings.Join(f.fields(params, l.Params), ", "),
		strings.Join(slices.Concat(f.fields(results, l.Results), f.fields(trapNames, l.Traps)), ", "))
	f.printf("%s\n", f.invoke(d.lead, args, "", append(slices.Clone(results), "trips", "grain"), ":="))
	done := "trips == 0"
	if len(d.lead.layout.Traps) > 0 {
		done = "trap != 0 || " + done
	}
	f.printf("if %s {\nreturn\n}\n", done)

	piece := d.piece.layout
	partials := numbered("v", len(piece.Results))
	fields := slices.Concat(f.fields(partials, piece.Results), f.fields(trapNames, piece.Traps))
	f.printf("pieces := %s((trips-1)/grain + 1)\n", f.predeclared("int"))
	if len(fields) > 0 {
		f.printf(f.verbatim("parts := make([]struct {\n%s\n}, pieces)\n"), strings.Join(fields, "\n"))
	}
	f.printf(f.verbatim("%s(pieces, func(k int, stop *int32) bool {\n"), f.piecesFunc())
	if len(fields) > 0 {
		f.printf("p := &parts[k]\n")
	}
	bounds := []string{f.verbatim("int64(k)*grain"), f.verbatim("int64(k+1)*grain"), f.unsafe("Pointer") + "(stop)"}
	f.printf("%s\n", f.invoke(d.piece, slices.Concat(args, bounds), "p.", partials, "="))
	if len(piece.Traps) == 0 {
		f.printf("return %s\n})\n", f.predeclared("true"))
	} else {
		f.printf("return p.trap == 0\n})\n")
		f.printf("for _, p := range parts {\nif p.trap != 0 {\ntrap, trapX, trapY = p.trap, p.trapX, p.trapY\nreturn\n}\n}\n")
	}

	var merged, later []string
	for _, v := range partials {
		merged, later = append(merged, "all."+v), append(later, "parts[k]."+v)
	}
	if d.merge != nil {
		f.printf("all := &parts[0]\nfor k := 1; k < pieces; k++ {\n%s\n}\n",
			f.invoke(d.merge, slices.Concat(merged, later), "", merged, "="))
	}
	if d.finish != nil {
		f.printf("%s\n", f.invoke(d.finish, slices.Concat(args, merged), "", results, "="))
	}
	f.printf("return\n}\n")
}

func (f *goFile) piecesFunc() string { return f.declared("weftRunPieces") }

// runPieces hands out pieces one at a time, since they may differ widely in cost. The caller works too,
// and waits only for pieces, never for a goroutine that has yet to start. It keeps to the Go of any go.mod.
const runPieces = `func %[1]s(n int, piece func(k int, stop *int32) bool) {
	var taken int32
	var left %[2]s.WaitGroup
	left.Add(n)
	stop := make([]int32, n)
	work := func() {
		for {
			k := int(%[3]s.AddInt32(&taken, 1)) - 1
			if k >= n {
				return
			}
			if %[3]s.LoadInt32(&stop[k]) == 0 && !piece(k, &stop[k]) {
				for later := k + 1; later < n; later++ {
					%[3]s.StoreInt32(&stop[later], 1)
				}
			}
			left.Done()
		}
	}
	for i, most := 1, %[4]s.GOMAXPROCS(0); i < most && i < n; i++ {
		go work()
	}
	work()
	left.Wait()
}
`

// drivers prints those of the routines that are drivers, and what they share.
func (f *goFile) drivers(routines []*routine) {
	routines = slices.DeleteFunc(slices.Clone(routines), func(r *routine) bool { return r.driver == nil })
	for _, r := range routines {
		f.define(r)
	}
	if len(routines) > 0 {
		f.printf("\n// %s calls piece for each k below n, on up to GOMAXPROCS goroutines.\n", f.piecesFunc())
		f.printf("// Once one has failed, those after it are skipped, or told to stop.\n")
		f.printf(f.verbatim(runPieces), f.piecesFunc(), f.imported("sync", "sync"), f.imported("sync/atomic", "atomic"),
			f.imported("runtime", "runtime"))
	}
}
