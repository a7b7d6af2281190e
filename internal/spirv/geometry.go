package spirv

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// This file holds the formulas of linear algebra. The leaves of a matrix go by columns.

func (t *translator) scaled(xs []ir.Value, factor ir.Value) (leaves []ir.Value) {
	for _, x := range xs {
		leaves = append(leaves, t.Product(x, factor))
	}
	return leaves
}

// plusScaled returns xs + ys*factor.
func (t *translator) plusScaled(xs, ys []ir.Value, factor ir.Value) []ir.Value {
	leaves := t.scaled(ys, factor)
	for k, x := range xs {
		leaves[k] = t.Sum(x, leaves[k])
	}
	return leaves
}

// columns cuts operand i into columns of a given height.
func (a operands) columns(i, height int) [][]ir.Value {
	leaves := a.args[i].leaves
	return slices.Collect(slices.Chunk(a.sized(i, max(len(leaves)/height, 1)*height), height))
}

// rows returns those of the first operand, a matrix.
func (a operands) rows() [][]ir.Value {
	m := a.args[0]
	if m.kind != matrix {
		a.wrong("its operand is not a matrix")
	}
	rows := make([][]ir.Value, m.part.count)
	for k, x := range m.leaves {
		rows[k%len(rows)] = append(rows[k%len(rows)], x)
	}
	return rows
}

func transpose(a operands) []ir.Value { return slices.Concat(a.rows()...) }

// timesSecond multiplies a matrix, given by rows, by the second operand.
func (a operands) timesSecond(rows ...[]ir.Value) (leaves []ir.Value) {
	for _, column := range a.columns(1, len(rows[0])) {
		for _, row := range rows {
			leaves = append(leaves, a.Dot(row, column))
		}
	}
	return leaves
}

func matrixProduct(a operands) []ir.Value { return a.timesSecond(a.rows()...) }
func dots(a operands) []ir.Value          { return a.timesSecond(a.args[0].leaves) }
func outerProduct(a operands) []ir.Value  { return a.timesSecond(a.columns(0, 1)...) }

func (t *translator) norm(xs []ir.Value) ir.Value {
	if len(xs) == 1 {
		return t.Do(ir.FAbs, xs[0])
	}
	return t.Do(ir.FSqrt, t.Dot(xs, xs))
}

func length(a operands) []ir.Value { return []ir.Value{a.norm(a.args[0].leaves)} }

func distance(a operands) []ir.Value {
	return []ir.Value{a.norm(a.componentwise(len(a.args[0].leaves), plain(ir.FSub)))}
}

func normalise(a operands) []ir.Value {
	xs := a.args[0].leaves
	if len(xs) == 1 {
		return []ir.Value{a.Sign(xs[0])}
	}
	return a.scaled(xs, a.InverseSqrt(a.Dot(xs, xs)))
}

func cross(a operands) (leaves []ir.Value) {
	x, y := a.sized(0, 3), a.sized(1, 3)
	for k := range 3 {
		i, j := (k+1)%3, (k+2)%3
		leaves = append(leaves, a.Do(ir.FSub, a.Product(x[i], y[j]), a.Product(x[j], y[i])))
	}
	return leaves
}

func faceForward(a operands) (leaves []ir.Value) {
	n := a.result.leaves
	along := a.Dot(a.sized(2, n), a.sized(1, n))
	faces := a.Do(ir.FLt, along, a.FloatLike(along, 0))
	for _, x := range a.args[0].leaves {
		leaves = append(leaves, a.Do(ir.Select, faces, x, a.Do(ir.FNeg, x)))
	}
	return leaves
}

func reflect(a operands) []ir.Value {
	incident, normal := a.sized(0, a.result.leaves), a.sized(1, a.result.leaves)
	along := a.Dot(normal, incident)
	return a.plusScaled(incident, normal, a.Product(along, a.FloatLike(along, -2)))
}

func refract(a operands) []ir.Value {
	incident, normal := a.sized(0, a.result.leaves), a.sized(1, a.result.leaves)
	ratio, along := a.Convert(ir.FConv, a.result.elem, a.sized(2, 1)[0]), a.Dot(normal, incident)
	unit, none := a.FloatLike(along, 1), a.FloatLike(along, 0)
	squared := a.Do(ir.FSub, unit, a.Product(a.Product(ratio, ratio), a.Do(ir.FSub, unit, a.Product(along, along))))
	leaves := a.plusScaled(a.scaled(incident, ratio), normal, a.Do(ir.FNeg, a.Sum(a.Product(ratio, along), a.Do(ir.FSqrt, squared))))
	for k, x := range leaves {
		leaves[k] = a.Do(ir.Select, a.Do(ir.FLt, squared, none), none, x)
	}
	return leaves
}

// square returns the rows of the first operand, a square matrix.
func (a operands) square() [][]ir.Value {
	rows := a.rows()
	a.sized(0, len(rows)*len(rows))
	return rows
}

// cofactor expands by minors. The builder shares those that several cofactors have.
func (t *translator) cofactor(rows [][]ir.Value, i, j int) ir.Value {
	var minor [][]ir.Value
	for k, row := range rows {
		if k != i {
			minor = append(minor, slices.Concat(row[:j], row[j+1:]))
		}
	}
	if (i+j)%2 == 1 {
		return t.Do(ir.FNeg, t.determinant(minor))
	}
	return t.determinant(minor)
}

func (t *translator) determinant(rows [][]ir.Value) ir.Value {
	if len(rows) == 1 {
		return rows[0][0]
	}
	cofactors := make([]ir.Value, len(rows))
	for j := range cofactors {
		cofactors[j] = t.cofactor(rows, 0, j)
	}
	return t.Dot(rows[0], cofactors)
}

func determinant(a operands) []ir.Value { return []ir.Value{a.determinant(a.square())} }

func inverse(a operands) []ir.Value {
	rows := a.square()
	var adjugate []ir.Value
	for i := range rows {
		for j := range rows {
			adjugate = append(adjugate, a.cofactor(rows, i, j))
		}
	}
	return a.scaled(adjugate, a.Reciprocal(a.determinant(rows)))
}
