package ir

import (
	bin "encoding/binary"

	"github.com/weftsimd/weft/internal/diag"
)

// A Pos stands for a place in the source. The zero Pos is nowhere.
type Pos int32

// A Pool holds what instructions refer to by number. A function shares it with its copies, so
// the numbers survive every pass. It is not safe for concurrent use.
type Pool struct {
	places   []diag.Pos
	texts    []string
	tables   [][]Bits
	placeIDs map[diag.Pos]Pos
	textIDs  map[string]int32
	tableIDs map[string]int32
	scratch  *scratch // between ReuseTables and its end
}

func newPool() *Pool {
	return &Pool{
		places: []diag.Pos{{}}, texts: []string{""}, tables: [][]Bits{nil},
		placeIDs: map[diag.Pos]Pos{{}: 0}, textIDs: map[string]int32{"": 0}, tableIDs: map[string]int32{},
	}
}

func intern[K comparable, V any, ID ~int32](ids map[K]ID, list *[]V, key K, value V) ID {
	id, ok := ids[key]
	if !ok {
		id = ID(len(*list))
		ids[key], *list = id, append(*list, value)
	}
	return id
}

// PosOf returns the number of a place.
func (p *Pool) PosOf(place diag.Pos) Pos { return intern(p.placeIDs, &p.places, place, place) }

// Place returns the place that pos stands for.
func (p *Pool) Place(pos Pos) diag.Pos { return p.places[pos] }

func (p *Pool) text(s string) int32 { return intern(p.textIDs, &p.texts, s, s) }

func (p *Pool) table(lanes []Bits) int32 {
	key := make([]byte, 0, 8*len(lanes))
	for _, x := range lanes {
		key = bin.LittleEndian.AppendUint64(key, x)
	}
	return intern(p.tableIDs, &p.tables, string(key), lanes)
}
