package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// A multiply-add has twelve forms for each type: two signs of the product, two of the addend, and three
// orders of the operands. Selection changes the signs, and the allocator the order.

// The orders. Their digits name the two factors and the addend.
const (
	in132 = iota
	in213
	in231
	numOrders
)

var orderDigits = [numOrders][3]uint8{in132: {1, 3, 2}, in213: {2, 1, 3}, in231: {2, 3, 1}}

// fusedForms is indexed by the type, the sign of the product, that of the addend, and the order.
var fusedForms = [...][2][2][numOrders]mach.Op{
	{
		{{VFMADD132PS, VFMADD213PS, VFMADD231PS}, {VFMSUB132PS, VFMSUB213PS, VFMSUB231PS}},
		{{VFNMADD132PS, VFNMADD213PS, VFNMADD231PS}, {VFNMSUB132PS, VFNMSUB213PS, VFNMSUB231PS}},
	},
	{
		{{VFMADD132PD, VFMADD213PD, VFMADD231PD}, {VFMSUB132PD, VFMSUB213PD, VFMSUB231PD}},
		{{VFNMADD132PD, VFNMADD213PD, VFNMADD231PD}, {VFNMSUB132PD, VFNMSUB213PD, VFNMSUB231PD}},
	},
	{
		{{VFMADD132SS, VFMADD213SS, VFMADD231SS}, {VFMSUB132SS, VFMSUB213SS, VFMSUB231SS}},
		{{VFNMADD132SS, VFNMADD213SS, VFNMADD231SS}, {VFNMSUB132SS, VFNMSUB213SS, VFNMSUB231SS}},
	},
	{
		{{VFMADD132SD, VFMADD213SD, VFMADD231SD}, {VFMSUB132SD, VFMSUB213SD, VFMSUB231SD}},
		{{VFNMADD132SD, VFNMADD213SD, VFNMADD231SD}, {VFNMSUB132SD, VFNMSUB213SD, VFNMSUB231SD}},
	},
}

// fusedKin holds the forms that differ from a multiply-add in one way.
type fusedKin struct {
	otherProduct, otherAddend mach.Op // with that sign changed
	orders                    [numOrders]mach.Op
}

// fusedLike is zero for any other op.
var fusedLike = findFusedKin()

func findFusedKin() (all [numOps]fusedKin) {
	for _, family := range fusedForms {
		for product := range 2 {
			for addend, orders := range family[product] {
				for order, op := range orders {
					all[op] = fusedKin{family[1-product][addend][order], family[product][1-addend][order], orders}
				}
			}
		}
	}
	return all
}

// fusedAlts lists the ways to write op, if it is a multiply-add, with or without a mask.
func fusedAlts(op mach.Op) (alts []mach.Alt) {
	row := rowOf(op)
	orders := fusedLike[row].orders
	given := slices.Index(orders[:], row)
	if given < 0 || row == 0 {
		return nil
	}
	for order, to := range orderDigits {
		for swap := range 2 {
			alt, from := mach.Alt{Op: maskedLike(op, orders[order]), From: sameOrder}, orderDigits[given]
			alt.From[to[0]], alt.From[to[1]], alt.From[to[2]] = from[swap], from[1-swap], from[2]
			if !isMerging(op) || alt.From[1] == 1 { // what is merged into has to stay first
				alts = append(alts, alt)
			}
		}
	}
	return alts
}
