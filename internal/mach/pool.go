package mach

// A Pool holds read-only data, each distinct entry once. The zero Pool is empty.
type Pool struct {
	Entries []string
	ids     map[string]int32
}

// Add returns the operand that reads data.
func (p *Pool) Add(data []byte) Operand {
	id, ok := p.ids[string(data)]
	if !ok {
		if p.ids == nil {
			p.ids = map[string]int32{}
		}
		id = int32(len(p.Entries))
		p.Entries = append(p.Entries, string(data))
		p.ids[p.Entries[id]] = id
	}
	return Operand{Kind: PoolEntry, ID: id}
}
