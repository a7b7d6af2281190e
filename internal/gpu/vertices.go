package gpu

import (
	"context"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Run runs a vertex shader n times. Each port has the components of one vertex after another, as
// they lie in Go's memory. An input that is nil is all zeros, and an output that is nil is dropped.
func (p *Program) Run(ctx context.Context, n int, inputs, outputs [][]uint32) error {
	inPlanes, outPlanes := firstPlanes(p.Inputs), firstPlanes(p.Outputs)
	return p.deal(ctx, ceilDiv(n, batchSize), false, func(w *worker) func(int) bool {
		in, out := make([]plane, max(inPlanes[len(inputs)], 1)), make([]plane, max(outPlanes[len(outputs)], 1))
		return func(batch int) bool {
			first := batch * batchSize
			count := min(batchSize, n-first)
			eachPlane(p.Inputs, inputs, in, first, func(pl *plane, words []uint32, stride int) {
				for i := range count {
					pl[i] = words[i*stride]
				}
				for i := count; i < batchSize; i++ {
					pl[i] = pl[count-1]
				}
			})
			if w.args.first, w.args.last = int32(first), int32(n-1); !w.shade(count, in, out) {
				return false
			}
			eachPlane(p.Outputs, outputs, out, first, func(pl *plane, words []uint32, stride int) {
				for i := range count {
					words[i*stride] = pl[i]
				}
			})
			return true
		}
	})
}

// eachPlane pairs each plane with the words that belong in it, from the first vertex of a batch on.
func eachPlane(ports []Port, arrays [][]uint32, planes []plane, first int, do func(pl *plane, words []uint32, stride int)) {
	for i, port := range ports {
		stride := port.Words()
		for k := 0; k < stride && arrays[i] != nil; k++ {
			word := k
			if cpu.IsBigEndian {
				word ^= port.Type.Words() - 1
			}
			do(&planes[k], arrays[i][first*stride+word:], stride)
		}
		planes = planes[stride:]
	}
}

func asBytes(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*wordSize)
}
