package weft_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/wefttest"
)

func TestFields(t *testing.T) {
	type row []float32
	type samples []int16
	type args struct {
		Flag, Opposite bool
		Small          int8
		inner          struct {
			name  string
			Ratio float64
		}
		Grid    [2][3]uint16
		Samples samples
		Rows    []row
		Marks   []bool
		Last    uint8
	}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		f := compile(t, func(b *weft.Builder, p *args) {
			weft.BoolField(b, &p.Opposite).Set(weft.BoolField(b, &p.Flag).Get().Not())
			small := weft.Field(b, &p.Small)
			small.Set(small.Get().Neg())
			rows, sum := weft.SlicesField(b, &p.Rows), weft.Field(b, &p.inner.Ratio)
			b.For(b.Int(0), rows.Len(), func(r index) {
				row := rows.At(r)
				b.For(b.Int(0), row.Len(), func(c index) { sum.Set(sum.Get().Add(weft.Convert[float64](row.At(c)))) })
			})
			weft.ArrayField(b, p.Grid[1][:]).Set(b.Int(2), weft.Convert[uint16](weft.SliceField(b, &p.Samples).At(b.Int(1))))
			marks := weft.View[weft.Mask[weft.X4]](weft.BoolsField(b, &p.Marks))
			marks.Set(b.Int(1), marks.At(b.Int(0)).Not())
			weft.Field(b, &p.Last).Set(weft.Convert[uint8](marks.Len()))
		}, backend)
		a := args{Small: 5, Samples: samples{1, -2}, Rows: []row{{1, 2}, nil, {4}}, Marks: []bool{0: true, 3: true, 8: true}}
		a.inner.name, a.inner.Ratio = "kept", 0.5
		f.Call(&a)
		const want = "{false true -5 {kept 7.5} [[0 0 0] [0 0 65534]] [1 -2] [[1 2] [] [4]] " +
			"[true false false true false true true false true] 2}"
		if got := fmt.Sprint(a); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestManySlices(t *testing.T) {
	type args struct {
		Rows [][]int
		Sum  int
	}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		for _, n := range []int{7, 8, 70} {
			f := compile(t, func(b *weft.Builder, p *args) {
				rows := tabulate(n, func(r int) weft.Slice[index] { return weft.SlicesField(b, &p.Rows).At(b.Int(r)) })
				b.For(b.Int(0), rows[0].Len(), func(i index) {
					for _, row := range rows {
						add(weft.Field(b, &p.Sum), row.At(i))
					}
				})
			}, backend)
			a := args{Rows: tabulate(n, func(r int) []int { return []int{r, 1} })}
			if f.Call(&a); a.Sum != n*(n+1)/2 {
				t.Errorf("%d rows add up to %d", n, a.Sum)
			}
		}
	})
}

// checkEdges makes every kind of access at both ends of memory that has a guard page on each side.
func checkEdges[T weft.Number, N weft.Width](t *testing.T, backend weft.Backend) {
	type args struct {
		From, To   []T
		Kind, At   int
		On         uint32
		Indexes    []int32
		BigIndexes []uint64
	}
	n, size := lanes[N](), sizeOf[T]()
	f := compile(t, func(b *weft.Builder, p *args) {
		from, to, at := weft.SliceField(b, &p.From), weft.SliceField(b, &p.To), weft.Field(b, &p.At).Get()
		on := weft.MaskFromBits[N](weft.Field(b, &p.On).Get())
		small, big := weft.Load[N](weft.SliceField(b, &p.Indexes), b.Int(0)), weft.Load[N](weft.SliceField(b, &p.BigIndexes), b.Int(0))
		weft.Switch(weft.Field(b, &p.Kind).Get(), map[int]func(){
			0: func() { weft.Store(to, at, weft.Load[N](from, at)) },
			1: func() {
				i := at.Div(b.Int(n))
				weft.View[weft.Vec[T, N]](to).Set(i, weft.View[weft.Vec[T, N]](from).At(i))
			},
			2: func() {
				offset := at.Mul(b.Int(size))
				weft.StoreBytes(weft.View[weft.Val[byte]](to), offset,
					weft.LoadBytes[weft.Vec[T, N]](weft.View[weft.Val[byte]](from), offset))
			},
			3: func() { weft.Scatter(to, big, weft.Gather(from, small)) },
			4: func() {
				own := weft.Consts[N](b, tabulate(n, func(k int) uint8 { return uint8(k) })...)
				weft.Scatter(to.Slice(at, to.Len()), own, weft.Gather(from.Slice(at, from.Len()), own))
			},
			5: func() { weft.StoreMasked(to, at, weft.LoadMasked(from, at, on), on) },
			6: func() { weft.ScatterMasked(to, small, weft.GatherMasked(from, big, on), on) },
		}, nil)
	}, backend)
	const firstMasked, kinds = 5, 7
	from, to := cast[T](wefttest.Guarded(t)), cast[T](wefttest.Guarded(t))
	for i := range from {
		from[i] = T(i%100 + 1)
	}
	for kind := range kinds {
		starts := []int{0, len(from) - n}
		if kind >= firstMasked {
			starts = append(starts, -n, -1, len(from)-1, len(from), 1<<30)
		}
		for _, at := range starts {
			a, want := args{From: from, To: to, Kind: kind, At: at}, make([]T, len(to))
			for k := range n {
				a.Indexes, a.BigIndexes = append(a.Indexes, int32(at+k)), append(a.BigIndexes, uint64(at+k))
				if 0 <= at+k && at+k < len(from) && (kind < firstMasked || k%5 != 2) {
					a.On, want[at+k] = a.On|1<<k, from[at+k]
				}
			}
			clear(to)
			if f.Call(&a); !slices.Equal(to, want) {
				t.Errorf("access %d to %d x %T at %d is wrong", kind, n, T(0), at)
			}
		}
	}
}

func TestAccessesTouchOnlyTheirOwnBytes(t *testing.T) {
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		for _, check := range []func(*testing.T, weft.Backend){
			checkEdges[int32, weft.X2], checkEdges[int16, weft.X4], checkEdges[int16, weft.X2], checkEdges[uint8, weft.X8],
			checkEdges[uint8, weft.X4], checkEdges[float32, weft.X2], checkEdges[uint8, weft.X1],
			checkEdges[float64, weft.X8], checkEdges[uint8, weft.X32],
		} {
			check(t, backend)
		}
	})
}

func TestLanesThatAreOffOrCollide(t *testing.T) {
	type args struct{ In, Loaded, Gathered, Scattered []int32 }
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		f := compile(t, func(b *weft.Builder, p *args) {
			in, zero := weft.SliceField(b, &p.In), b.Int(0)
			on, order := weft.MaskFromBits[weft.X4](weft.Const[uint32](b, 0b0101)), weft.Consts[weft.X4, int8](b, 1, 0, 1, 0)
			weft.Store(weft.SliceField(b, &p.Loaded), zero, weft.LoadMasked(in, zero, on))
			weft.Store(weft.SliceField(b, &p.Gathered), zero, weft.GatherMasked(weft.Table(b, []int32{50, 60}), order, on))
			weft.Scatter(weft.SliceField(b, &p.Scattered), order, weft.Load[weft.X4](in, zero))
		}, backend)
		a := args{[]int32{1, 2, 3, 4}, []int32{9, 9, 9, 9}, []int32{9, 9, 9, 9}, []int32{9, 9}}
		f.Call(&a)
		if got, want := fmt.Sprint(a), "{[1 2 3 4] [1 0 3 0] [60 0 60 0] [4 3]}"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestBytesAtAnyOffset(t *testing.T) {
	type args struct {
		Bytes []byte
		At    int
	}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		f := compile(t, func(b *weft.Builder, p *args) {
			s, at := weft.SliceField(b, &p.Bytes), weft.Field(b, &p.At).Get()
			weft.StoreBytes(s, at, weft.ReverseBytes(weft.LoadBytes[weft.Vec[uint32, weft.X2]](s, at)))
			weft.StoreBytes(s, at.Add(b.Int(8)), weft.ReverseBytes(weft.LoadBytes[weft.Val[int16]](s, at.Add(b.Int(8)))))
		}, backend)
		for at := range 4 {
			pad := bytes.Repeat([]byte("."), at)
			a := args{slices.Concat(pad, []byte("abcdefghij.")), at}
			if f.Call(&a); string(a.Bytes) != string(pad)+"dcbahgfeji." {
				t.Errorf("at %d: got %s", at, a.Bytes)
			}
		}
	})
}

func TestPanicsAreGos(t *testing.T) {
	type args struct {
		S    []int32
		Rows [][]int32
		I, J int
	}
	type slice = weft.Slice[weft.Val[int32]]
	pair := func(i, j index) weft.Vec[int, weft.X2] { return weft.Concat(i, j) }
	tests := []struct {
		name  string
		build func(b *weft.Builder, p *args, s slice, i, j index)
		inGo  func(s []int32, i, j int)
	}{
		{"At", func(_ *weft.Builder, _ *args, s slice, i, _ index) { s.At(i) }, func(s []int32, i, _ int) { _ = s[i] }},
		{"Set", func(b *weft.Builder, _ *args, s slice, i, _ index) { s.Set(i, weft.Const[int32](b, 1)) },
			func(s []int32, i, _ int) { s[i] = 1 }},
		{"Slice", func(_ *weft.Builder, _ *args, s slice, i, j index) { s.Slice(i, j).At(i) }, func(s []int32, i, j int) { _ = s[i:j][i] }},
		{"a window", func(b *weft.Builder, _ *args, s slice, i, j index) { s.Slice(i, i.Add(b.Int(2))).At(j) },
			func(s []int32, i, j int) { _ = s[i : i+2][j] }},
		{"rows", func(b *weft.Builder, p *args, _ slice, i, j index) { weft.SlicesField(b, &p.Rows).At(i).At(j) },
			func(s []int32, i, j int) { _ = [][]int32{s, nil}[i][j] }},
		{"an array", func(b *weft.Builder, _ *args, _ slice, i, _ index) { weft.NewArray[weft.Bool](b, 3).At(i) },
			func(_ []int32, i, _ int) { _ = new([3]bool)[i] }},
		{"Load", func(_ *weft.Builder, _ *args, s slice, i, _ index) { weft.Load[weft.X4](s, i) },
			func(s []int32, i, _ int) { _, _ = s[i], s[i+3] }},
		{"View", func(_ *weft.Builder, _ *args, s slice, i, _ index) { weft.View[weft.Vec[int32, weft.X2]](s).At(i) },
			func(s []int32, i, _ int) { _ = make([][2]int32, len(s)/2)[i] }},
		{"LoadMasked", func(b *weft.Builder, _ *args, s slice, i, _ index) {
			weft.LoadMasked(s, i, weft.MaskFromBits[weft.X4](weft.Const[uint32](b, 0b0110)))
		}, func(s []int32, i, _ int) { _, _ = s[i+1], s[i+2] }},
		{"Gather", func(_ *weft.Builder, _ *args, s slice, i, j index) { weft.Gather(s, pair(i, j)) },
			func(s []int32, i, j int) { _, _ = s[i], s[j] }},
		{"Gather by int32", func(_ *weft.Builder, _ *args, s slice, i, j index) { weft.Gather(s, weft.Convert[int32](pair(i, j))) },
			func(s []int32, i, j int) { _, _ = s[int32(i)], s[int32(j)] }},
		{"Scatter by uint64", func(b *weft.Builder, _ *args, s slice, i, j index) {
			weft.Scatter(s, weft.Convert[uint64](pair(i, j)), weft.Consts[weft.X2, int32](b, 1))
		}, func(s []int32, i, j int) { s[uint64(i)], s[uint64(j)] = 1, 1 }},
		{"Div", func(_ *weft.Builder, _ *args, _ slice, i, j index) { pair(i, i).Div(pair(i, j)) },
			func(_ []int32, i, j int) { _, _ = 1/i, i/j }},
		{"Rem", func(_ *weft.Builder, _ *args, _ slice, i, j index) { weft.Rem(i, j) }, func(_ []int32, i, j int) { _ = i % j }},
		{"Shl", func(_ *weft.Builder, _ *args, _ slice, i, j index) { weft.Shl(pair(i, i), pair(i, j)) },
			func(_ []int32, i, j int) { _, _ = i<<i, i<<j }},
		{"Lanes", func(b *weft.Builder, _ *args, s slice, i, j index) {
			b.Lanes(i, func(k index) { s.Set(k.Add(j), weft.Const[int32](b, 1)) })
		}, func(s []int32, i, j int) {
			for k := range i {
				s[k+j] = 1
			}
		}},
	}
	values := []int{math.MinInt, -1, 0, 1, 2, 4, 5, 6, math.MaxInt}
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		for _, test := range tests {
			f := compile(t, func(b *weft.Builder, p *args) {
				test.build(b, p, weft.SliceField(b, &p.S), weft.Field(b, &p.I).Get(), weft.Field(b, &p.J).Get())
			}, backend)
			for _, s := range [][]int32{nil, make([]int32, 5)} {
				for k := range len(values) * len(values) {
					i, j := values[k/len(values)], values[k%len(values)]
					got := panicOf(t, func() { f.Call(&args{s, [][]int32{s, nil}, i, j}) })
					if want := panicOf(t, func() { test.inGo(s, i, j) }); got != want {
						t.Errorf("%s of %v, %d, %d: got %q, want %q", test.name, s, i, j, got, want)
					}
				}
			}
		}
		f := compile(t, saxpy, backend)
		const want = "runtime error: invalid memory address or nil pointer dereference"
		if got := panicOf(t, func() { f.Call(nil) }); got != want {
			t.Errorf("nil arguments: got %q", got)
		}
	})
}

func TestMasksInLanes(t *testing.T) {
	type args struct{ X, Y []int }
	const n = 40
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		f := compile(t, func(b *weft.Builder, p *args) {
			x, y := weft.SliceField(b, &p.X), weft.SliceField(b, &p.Y)
			b.Lanes(b.Int(n), func(i index) {
				odd, pair := weft.And(i, i.Const(1)).Ne(i.Const(0)), x.Slice(i, i.Add(i.Const(2)))
				v := x.At(i).Add(weft.LoadMasked(x, i, odd)).Add(weft.GatherMasked(pair, b.Int(1), odd.Not()))
				b.If(weft.LoadMasked(x, b.Int(0), odd).Ne(i.Const(0)), func() { y.Set(i, v.Neg()) })
				weft.StoreMasked(y, i, x.At(i).Add(weft.GatherMasked(pair, b.Int(1), odd.Not())), odd.Not())
			})
		}, backend)
		got := make([]int, n)
		f.Call(&args{tabulate(n+1, func(k int) int { return k + 1 }), got})
		if want := tabulate(n, func(i int) int { return pick(i%2 == 1, -2*(i+1), 2*i+3) }); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

// A slice may not start at its root, and an array in a frame is reached through a moved pointer.
func TestMovedBuffersInLanes(t *testing.T) {
	type args struct {
		X, Y []int
		From int
	}
	const n = 40
	type slice = weft.Slice[index]
	twice := func(i index, plus int) index { return i.Add(i).Add(i.Const(plus)) }
	tests := []struct {
		name  string
		build func(b *weft.Builder, x, y slice, from index)
		inGo  func(x, y []int, from int)
	}{
		{"gather", func(b *weft.Builder, x, y slice, from index) {
			rest := x.Slice(from, x.Len())
			b.Lanes(b.Int(n), func(i index) {
				y.Set(i, weft.Gather(rest, i.Mul(i.Const(2))).Add(x.At(i.Mul(i.Const(2)).Add(i.Const(1)))))
			})
		}, func(x, y []int, from int) {
			for i := range n {
				y[i] = x[from+2*i] + x[2*i+1]
			}
		}},
		{"scatter", func(b *weft.Builder, x, y slice, from index) {
			rest := y.Slice(from, y.Len())
			b.Lanes(b.Int(n), func(i index) { weft.Scatter(rest, twice(i, 0), x.At(i)) })
		}, func(x, y []int, from int) {
			for i := range n {
				y[from+2*i] = x[i]
			}
		}},
		{"private", func(b *weft.Builder, x, y slice, from index) {
			b.Lanes(b.Int(n), func(i index) {
				own := weft.NewArray[index](b, 8)
				weft.Scatter(own.Slice(from, own.Len()), weft.And(i, i.Const(1)), x.At(i))
				y.Set(i, own.At(from))
			})
		}, func(x, y []int, from int) {
			for i := range n {
				y[i] = pick(i%2 == 0, x[i], 0)
			}
		}},
		{"frame", func(b *weft.Builder, x, y slice, _ index) {
			pass := weft.Define(b, func(v index) index { return v })
			weft.Define(b, func(count index) {
				even, odd := weft.NewArray[index](b, 2*n), weft.NewArray[index](b, 2*n)
				b.Lanes(pass(count), func(i index) {
					v := x.At(i)
					even.Set(twice(i, 0), v)
					odd.Set(twice(i, 1), v.Neg())
				})
				b.For(b.Int(0), pass(twice(count, 0)), func(i index) { y.Set(i, even.At(i).Sub(odd.At(i).Add(odd.At(i)))) })
			})(b.Int(n))
		}, func(x, y []int, _ int) {
			for i := range n {
				y[2*i], y[2*i+1] = x[i], 2*x[i]
			}
		}},
	}
	x := tabulate(3*n, func(k int) int { return k + 1 })
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
				f := compile(t, func(b *weft.Builder, p *args) {
					test.build(b, weft.SliceField(b, &p.X), weft.SliceField(b, &p.Y), weft.Field(b, &p.From).Get())
				}, backend)
				got, want := make([]int, len(x)), make([]int, len(x))
				f.Call(&args{x, got, 3})
				if test.inGo(x, want, 3); !slices.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		})
	}
}
