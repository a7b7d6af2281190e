//go:build everywidth

package weft_test

import (
	"slices"

	"github.com/weftsimd/weft"
)

func integersAt[T weft.Integer, N weft.Twice[H], H weft.Half[N]]() suite {
	return integers[T, N, H](conversions[T, N](), saturations[T, N](), packOps[T, N, H]())
}

func floatsAt[T weft.Float, N weft.Twice[H], H weft.Half[N]]() suite {
	return floats[T, N, H](conversions[T, N](), mathsOps[T, N]())
}

func everyType[N weft.Twice[H], H weft.Half[N]]() []suite {
	return []suite{
		integersAt[int8, N, H](), integersAt[int16, N, H](), integersAt[int32, N, H](), integersAt[int, N, H](),
		integersAt[uint8, N, H](), integersAt[uint16, N, H](), integersAt[uint32, N, H](), integersAt[uint64, N, H](),
		floatsAt[float32, N, H](), floatsAt[float64, N, H](),
	}
}

func init() {
	otherWidths = func() []suite {
		return slices.Concat(everyType[weft.X2, weft.X1](), everyType[weft.X4, weft.X2](), everyType[weft.X8, weft.X4](),
			everyType[weft.X16, weft.X8](), everyType[weft.X32, weft.X16]())
	}
}
