package ir

import (
	"slices"

	"github.com/weftsimd/weft/internal/diag"
)

// A Pos stands for a place in the source. The zero Pos is nowhere.
type Pos int32

// A Pool holds what instructions refer to by number. A function shares it with its copies, so
// the numbers survive every pass. It is not safe for concurrent use.
type Pool struct {
	places []place
	texts  []string
	tables [][]Bits

	// Places mostly arrive in order, and are then known to be new. So they are indexed only on need.
	furthest place
	placeIDs table[place, Pos]
	file     int32 // of the latest place
	textIDs  map[string]int32
	tableIDs table[uint64, int32] // by a hash of the lanes, plus one for each other table that had it first

	scratch *scratch // from Recycle until it stops
	origin  *storage // once GiveUp has been called: an empty one, which all the others come from
}

// A place is a diag.Pos with its file among the texts.
type place struct{ file, line, col int32 }

func (p place) hash() uint32 { return uint32(mix(pair(p.line, p.col), uint64(p.file))) }

// usualLanes is as many lanes as are worth room on the stack.
const usualLanes = 32

func newPool(places int) *Pool {
	return &Pool{places: make([]place, 1, 1+places), texts: make([]string, 1, 8), tables: [][]Bits{nil}, textIDs: map[string]int32{}}
}

// PosOf returns the number of a place.
func (p *Pool) PosOf(at diag.Pos) Pos {
	if at.File != p.texts[p.file] {
		p.file = p.text(at.File)
	}
	key := place{p.file, int32(at.Line), int32(at.Col)}
	if key.file > p.furthest.file || key.file == p.furthest.file && key.line > p.furthest.line {
		p.furthest = key
	} else {
		for id := len(p.placeIDs.entries); id < len(p.places); id++ {
			*p.placeIDs.at(&p.places[id], p.places[id].hash()) = Pos(id)
		}
		if id := p.placeIDs.get(&key, key.hash()); id != 0 || key == (place{}) {
			return id
		}
	}
	p.places = append(p.places, key)
	return Pos(len(p.places) - 1)
}

// Place returns the place that pos stands for.
func (p *Pool) Place(pos Pos) diag.Pos {
	at := p.places[pos]
	return diag.Pos{File: p.texts[at.file], Line: int(at.line), Col: int(at.col)}
}

func (p *Pool) text(s string) int32 {
	if s == "" {
		return 0
	}
	id, ok := p.textIDs[s]
	if !ok {
		id = int32(len(p.texts))
		p.textIDs[s], p.texts = id, append(p.texts, s)
	}
	return id
}

// table returns the number of a copy of lanes.
func (p *Pool) table(lanes []Bits) int32 {
	var key uint64
	for _, x := range lanes {
		key = mix(key, x)
	}
	for ; ; key++ {
		id := p.tableIDs.at(&key, uint32(key))
		if *id == 0 {
			*id, p.tables = int32(len(p.tables)), append(p.tables, append(make([]Bits, 0, len(lanes)), lanes...))
		}
		if slices.Equal(p.tables[*id], lanes) {
			return *id
		}
	}
}
