package weft_test

import (
	"strings"
	"testing"

	"github.com/weftsimd/weft"
)

// Without the limits, most of these would record until memory ran out.
func TestLimits(t *testing.T) {
	type args struct{ N int }
	var branch, loop func(b *weft.Builder, n index)
	branch = func(b *weft.Builder, n index) { b.If(n.Gt(b.Int(0)), func() { branch(b, n.Sub(b.Int(1))) }) }
	loop = func(b *weft.Builder, n index) { b.For(b.Int(0), n, func(i index) { loop(b, i) }) }
	for want, record := range map[string]func(b *weft.Builder, n index){
		"bodies nest more than 1000 deep": branch,
		"loops nest more than 32 deep":    loop,
		"more than 1048576 operations": func(_ *weft.Builder, n index) {
			for {
				n = n.Mul(n)
			}
		},
		"operations; use a loop": func(b *weft.Builder, n index) {
			for s := weft.NewArray[index](b, 1); ; {
				s.Set(n, n)
			}
		},
		"cannot make an array of 0 elements": func(b *weft.Builder, _ index) {
			for {
				weft.NewArray[index](b, 0)
			}
		},
		"local arrays may take":  func(b *weft.Builder, _ index) { weft.NewArray[index](b, 1<<30) },
		"a table may take up to": func(b *weft.Builder, _ index) { weft.Table(b, make([]byte, 64<<20+1)) },
	} {
		_, err := weft.Compile(func(b *weft.Builder, p *args) { record(b, weft.Field(b, &p.N).Get()) })
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "limits_test.go:") {
			t.Errorf("got %v, want the line and %q", err, want)
		}
	}
}
