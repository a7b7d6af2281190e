package mach

import (
	"fmt"
	"strings"
	"testing"
)

func TestLayoutFollowsABI0(t *testing.T) {
	f := NewFunc(nil, 0, 0)
	for _, s := range []Slot{
		{Name: "r", Type: "bool", Size: 1, Kind: Result},
		{Name: "a", Type: "int8", Size: 1},
		{Name: "keep", Type: "*byte", Size: 8, Kind: Keep, Pointer: true},
		{Name: "b", Type: "int32", Size: 4},
		{Name: "c", Type: "int16", Size: 2},
	} {
		f.NewSlot(s)
	}
	f.Finish()
	l := f.Layout()
	got := fmt.Sprint(l.Signature(), l.Params[1].Offset, l.Params[2].Offset, l.Keeps[0].Offset, l.Results[0].Offset, l.Size)
	if want := "(a int8, b int32, c int16, keep *byte) (r bool)4 8 16 24 25"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPoolSharesEntries(t *testing.T) {
	var p Pool
	if a, b, c := p.Add([]byte("abc")), p.Add([]byte{1}), p.Add([]byte("abc")); a != c || a == b {
		t.Errorf("got %v, %v and %v", a, b, c)
	}
	const want = "\nDATA const0<>(SB)/2, $0x6261\nDATA const0<>+2(SB)/1, $0x63\nGLOBL const0<>(SB), RODATA|NOPTR, $3\n"
	if got := string(p.AppendData(nil)); !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want it to start with %q", got, want)
	}
}

// A lister expands a function that has no moves and no polls.
type lister struct {
	Expander
	Cursor
	Listing
}

func (l *lister) Inst(in *Inst) { l.Add(in) }

func TestLinearizeRotatesLoops(t *testing.T) {
	for _, c := range []struct {
		testLength int
		want       string
	}{
		{1, "test branch:2 3@16 body branch:4 test branch:3 2 after return 4 rare test branch:2 jump:3"},
		{3, "jump:1 3@16 body branch:4 1 test test test branch:3 after return 4 rare jump:1"},
	} {
		const test, body, rare, after = FirstOp, FirstOp + 1, FirstOp + 2, FirstOp + 3
		f := NewFunc(nil, 0, 0)
		header, exit, stay, cold, hot := f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock()
		cold.Cold = true
		f.Jump(header)
		f.Place(header)
		for range c.testLength {
			f.Emit(test, 0)
		}
		f.Branch(0, exit, stay)
		f.Place(exit)
		f.Emit(after, 0)
		f.Place(stay)
		f.Emit(body, 0)
		f.Branch(0, cold, hot)
		f.Place(cold)
		f.Emit(rare, 0)
		f.Jump(header)
		f.Place(hot)
		f.Jump(header)
		f.Finish()

		names := []string{Jump: "jump:", Branch: "branch:", Return: "return", test: "test", body: "body", rare: "rare", after: "after"}
		var words []string
		f.Linearize(16)
		l := lister{Cursor: f.Start()}
		l.Walk(&l)
		for _, in := range l.Insts {
			word := names[in.Op]
			if len(in.Args) > 0 {
				word += fmt.Sprint(in.Args[0].ID)
			}
			if in.Size != 0 {
				word += fmt.Sprint("@", in.Size)
			}
			words = append(words, word)
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestALoopWithOnlyColdLoopsInsideIsAligned(t *testing.T) {
	for _, cold := range []bool{false, true} {
		f := NewFunc(nil, 0, 0)
		outer, enter, inner, again, leave, skip := f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock()
		enter.Cold, inner.Cold, again.Cold, leave.Cold = cold, cold, cold, cold
		f.Jump(outer)
		f.Place(outer)
		f.Branch(0, enter, skip)
		f.Place(enter)
		f.Jump(inner)
		f.Place(inner)
		f.Branch(0, again, leave)
		for _, edge := range [...][2]*Block{{again, inner}, {leave, outer}, {skip, outer}} {
			f.Place(edge[0])
			f.Jump(edge[1])
		}
		f.Finish()
		if f.Linearize(16); (outer.align == 16) != cold || (inner.align == 16) == cold {
			t.Errorf("with cold = %v, the outer loop is aligned to %d and the inner to %d", cold, outer.align, inner.align)
		}
	}
}
