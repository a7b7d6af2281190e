package explain

import (
	"slices"

	"github.com/weftsimd/weft/internal/spmd"
)

// A Term is a word that notes use.
type Term struct {
	Name, Meaning string
	Tone          Tone
	rank          int
}

// A Tone says how a term bears on speed.
type Tone string

// The tones.
const (
	Shared  Tone = "shared" // done once for all lanes
	PerLane Tone = "lanes"  // done for all lanes at once
	Slow    Tone = "slow"
	Wrong   Tone = "wrong"
)

// primer is all that a reader has to know beforehand.
const primer = "A marked loop runs several iterations at once, each in a lane of the CPU's vector registers. " +
	"One step does the work of as many iterations as there are lanes."

var terms []*Term

// term adds a term. Notes and the glossary keep this order.
func term(name string, tone Tone, meaning string) *Term {
	terms = append(terms, &Term{name, meaning, tone, len(terms)})
	return terms[len(terms)-1]
}

var (
	refused = term("refused", Wrong, "weft cannot compile this, and writes no code until it is changed")

	uniform = term("uniform", Shared, "the same in every lane that gets here, so it is computed only once")
	counts  = term("counting", Shared, "goes up or down evenly from lane to lane, as the loop's index does")
	varying = term("varying", PerLane, "each lane has a value of its own; one instruction computes many of them")

	uniformBranch = term("uniform branch", Shared, "all lanes go the same way, so it is an ordinary branch")
	varyingBranch = term("varying branch", PerLane, "lanes may disagree, so both sides may run, each with the other lanes switched off")
	uniformLoop   = term("uniform loop", Shared, "all lanes go round this inner loop equally often")
	varyingLoop   = term("varying loop", PerLane, "lanes leave this inner loop at different times, and wait for the last")
	earlyExit     = term("early exit", PerLane, "once any lane would get here, the loop goes on one iteration at a time")

	loadedOnce = term("loaded once", Shared, "read before the loop, not in every iteration")
	inRegister = term("stored once", Shared, "kept in a register, and written back after the loop")

	// By kind, as a load and as a store.
	accessTerms = map[string][2]*Term{
		spmd.Broadcast: {term("broadcast", Shared, "one element is read, and given to every lane")},
		spmd.Contiguous: {
			term("contiguous load", PerLane, "the lanes read neighbouring elements, in one go: the fastest kind"),
			term("contiguous store", PerLane, "the lanes write neighbouring elements, in one go: the fastest kind"),
		},
		spmd.Interleaved: {
			term("interleaved load", PerLane, "the lanes' elements are evenly spaced, so a block is read and sorted into lanes"),
			term("interleaved store", PerLane, "the lanes' elements are evenly spaced, and are sorted into a block that is written whole"),
		},
		spmd.Packed:     both(term("packed store", PerLane, "the lanes that get here write to consecutive elements")),
		spmd.Repeated:   both(term("repeated", PerLane, "neighbouring lanes share an element, so a short vector is loaded and spread")),
		spmd.Bitmap:     both(term("bitmap", PerLane, "each lane gives one bit, and they are written together")),
		spmd.Private:    both(term("local array", PerLane, "each lane has its own copy of the array")),
		spmd.Gather:     {term("gather", Slow, "each lane reads from a place of its own, one after another")},
		spmd.Scatter:    {1: term("scatter", Slow, "each lane writes to a place of its own, one after another")},
		spmd.LaneByLane: both(laneByLane),
	}
	laneByLane = term("lane by lane", Slow, "runs for one lane after another, because they may meet in memory")
	masked     = term("masked", PerLane, "only the lanes that get here touch memory")

	carriedTerms = map[string]*Term{
		spmd.Reduction:  term("reduction", PerLane, "each lane keeps its own sum, minimum or the like, to be combined after the loop"),
		spmd.RunningSum: term("running sum", PerLane, "each lane is given the total of the iterations before it"),
		spmd.LastValue:  term("last value", PerLane, "the last lane that assigns it wins"),
		spmd.BestValue:  term("best value", PerLane, "the lane with the least or greatest value wins"),
		spmd.Companion:  term("goes with the best", PerLane, "is taken from the lane that has the best value"),
	}

	checkedOnce = term("checked once", Shared, "what Go checks here, so as to panic, is settled before the loop")
	checkedEach = term("checked in each step", Slow, "the check depends on the data or on a branch, so it stays in the loop")
)

func both(t *Term) [2]*Term { return [2]*Term{t, t} }

// Glossary returns the terms that k's notes use.
func (k *Kernel) Glossary() []*Term { return glossary(k) }

func glossary(kernels ...*Kernel) []*Term {
	used := map[*Term]bool{}
	for _, k := range kernels {
		for _, listing := range k.Listings {
			for _, line := range listing.Lines {
				for _, n := range line.Notes {
					used[n.Term] = true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(terms), func(t *Term) bool { return !used[t] })
}

// The hints.
const (
	gatherHint = "Each lane fetches its own element of %s, which is several times slower than reading neighbours. " +
		"If you can, arrange the data so that iteration i reads element i, or compute the value instead of looking it up."
	scatterHint = "Each lane stores its own element of %s, which is no faster than plain Go. " +
		"If you can, loop over the destination, so that iteration i writes element i."
	serialHint = "Two iterations may touch the same element of %s, so this runs for one lane after another, " +
		`and only the rest of the loop is sped up. If they never do, say so with "//weft:lanes independent".`
	wideHint = "This computes in 64 bits, though the data has at most %d, so a register holds fewer lanes " +
		"and the work takes more instructions. Go's int has 64 bits: if the values fit, use int32 or float32."
	divideHint = "The CPU cannot divide integers in lanes, so this takes many instructions. " +
		"Dividing by a constant is far cheaper, and so is a shift or a mask."
	indexHint = "The index depends on the data or on a condition, so every step has to check it. " +
		"An index that cannot be out of range needs no check: a uint8 into an array of 256, say, or k&63 into an array of 64."
	checkHint = "Every step has to make sure that no lane panics here. " +
		"If you can, test the values before the loop, or rule the bad ones out with min or max."
	overlapHint = "The slice that this reads is only known inside the loop, so every step tests that it does not overlap " +
		`what the loop writes. Use one flat slice, or say "//weft:lanes independent" if they never overlap.`
	spillHint = "The loop needs more values at once than the CPU has registers, so some wait in memory. " +
		"Try two simpler loops, or narrower types."
	stuckHint   = "This loop runs one iteration at a time: %s."
	inOrderHint = "The //weft:parallel loop stays on one goroutine, because %s."
)
