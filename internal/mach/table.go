package mach

// A Table is a constant that says where a block with many successors goes. Each of its entries is
// an int32: the bytes from the start of the table to a label. Only machine code can have one, since
// Go's assembler does not take labels as data.
type Table struct {
	Operand          // in the pool
	Targets []*Block // by entry
}

// TableEntrySize is the size of an entry of a Table.
const TableEntrySize = 4

// NewTable ends the current block, whose last instruction must then be made to jump through the
// table. Each of succs is among the targets, and there are more than two.
func (f *Func) NewTable(succs, targets []*Block) *Table {
	// It is not shared with constants that happen to have the same bytes.
	t := &Table{f.Pool.addUnshared(TableEntrySize * len(targets)), targets}
	b := f.Current()
	b.Pos, b.Succs, b.Table = f.Pos, succs, t
	for _, s := range succs {
		s.Preds = append(s.Preds, b)
	}
	f.tables = append(f.tables, t)
	return t
}
