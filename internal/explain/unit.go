package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/spmd"
)

// unit explains a loop that becomes one call, with the marked loops in it.
func (k *Kernel) unit(source *gofront.Kernel, u *gofront.Unit) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = gofront.DescribePanic(cause)
		}
	}()
	name := k.Name
	if len(source.Units) > 1 {
		name += "Loop" + strconv.Itoa(slices.Index(source.Units, u)+1)
	}
	whole, err := k.compile(name, u.Func)
	f := k.pkg.Watched(source, u)
	if f == nil {
		f = u.Func
	}
	f = ir.Clean(spmd.Counters(f))
	for v := range f.All(f.Body...) {
		if f.At(v).Flags&ir.InLanes != 0 {
			l := newLanes(k, f, v)
			if l.noteShapes(); err == nil {
				l.explain(whole)
			}
		}
	}
	if err != nil {
		k.Routines = append(k.Routines, whole)
		return err
	}
	split := k.parallel(u)
	if split == nil {
		k.Routines = append(k.Routines, whole)
		return nil
	}
	for _, part := range split.Parts() {
		r, err := k.compile(name+part.Name, part.Func)
		if k.Routines = append(k.Routines, r); err != nil {
			return err
		}
	}
	return nil
}

// parallel says whether a unit is split over goroutines, if that was asked for, and returns the split.
func (k *Kernel) parallel(u *gofront.Unit) *spmd.Split {
	split, obstacle := spmd.SplitParallel(u.Func)
	var text string
	switch {
	case obstacle != nil:
		text = "no: it runs in order (see the hint)"
		k.hint(obstacle.Pos, fmt.Sprintf(inOrderHint, obstacle.Why))
	case split == nil:
		return nil
	case split.MinTrips > 0:
		text = "split over goroutines from " + count(int(split.MinTrips), "iteration") + " on"
	default:
		text = "split over goroutines when it and the loops inside are long enough to pay"
	}
	if split != nil && split.OverlapTests > 0 {
		text += ", if the pieces keep to memory of their own (" + count(split.OverlapTests, "test") + ")"
	}
	k.loop(k.pkg.Position(u.Loop.Pos())).add("parallel", text)
	return split
}

func (k *Kernel) loop(at diag.Pos) *Loop {
	if i := slices.IndexFunc(k.Loops, func(l *Loop) bool { return l.Pos == at }); i >= 0 {
		return k.Loops[i]
	}
	k.Loops = append(k.Loops, &Loop{Pos: at})
	return k.Loops[len(k.Loops)-1]
}

func (l *Loop) add(topic, text string) { l.Facts = append(l.Facts, Fact{topic, text}) }

// count returns n things in words, with commas between the thousands.
func count(n int, thing string) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if n == 1 {
		return digits + " " + thing
	}
	return digits + " " + thing + "s"
}

// A tally is a list of things, with repeats.
type tally []string

func (t tally) String() string {
	var parts []string
	for _, thing := range slices.Compact(slices.Sorted(slices.Values(t))) {
		parts = append(parts, count(len(slices.DeleteFunc(slices.Clone(t), func(s string) bool { return s != thing })), thing))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}
