package gofront

// effects are what some code did that other code might notice.
type effects struct {
	checks, loads, stores int // loads leaves out those of memory that never changes
	loops, borrows, slots int // slots counts those declared
	reads, sets           []*slot
}

// observe returns the effects of what emit translates. Its slots is the number that there were before.
func (t *translator) observe(emit func()) effects {
	was := t.log
	emit()
	now := t.log
	return effects{
		now.checks - was.checks, now.loads - was.loads, now.stores - was.stores,
		now.loops - was.loops, now.borrows - was.borrows, was.slots,
		now.reads[len(was.reads):], now.sets[len(was.sets):],
	}
}

// changes reports whether code with the effects e may change what code with the effects of reader reads.
func (e effects) changes(reader effects) bool {
	set := map[*slot]bool{}
	for _, s := range e.sets {
		set[s] = true
	}
	for _, s := range reader.reads {
		if set[s] {
			return true
		}
	}
	return e.stores > 0 && reader.loads > 0
}

// writes reports whether the code changed anything that was there before it.
func (e effects) writes() bool {
	for _, s := range e.sets {
		if s.id < e.slots {
			return true
		}
	}
	return e.stores > 0
}
