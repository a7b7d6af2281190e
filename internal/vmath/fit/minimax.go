package main

import (
	"math/big"
	"slices"

	p "github.com/weftsimd/weft/internal/vmath/precise"
)

const (
	// workingBits leaves room for normal equations in powers of x, which are badly conditioned.
	workingBits = 384

	pointsPerTerm = 24
	rounds        = 60
)

// A goal gives the value that a polynomial should have at x, and how much an error there counts.
type goal func(x p.Real) (want, weight p.Real)

// A point is a goal at one place.
type point struct {
	x, want, weight p.Real
	share           p.Real // of its squared error, in the sum that is minimised
}

// minimax returns the polynomial, lowest power first and with coefficients of that many bits, whose
// greatest weighted error from lo to hi is close to the least possible. It also returns that error.
//
// It uses Lawson's method on Chebyshev nodes: fit by least squares, multiply each point's share by
// its error, and repeat. Unlike the Remez exchange this needs no care where a weight is zero.
// Then the coefficients are rounded one at a time, and those that are left make up for it.
func minimax(g goal, lo, hi float64, terms int, bits uint) (poly []p.Real, worst p.Real) {
	points := sample(g, lo, hi, terms*pointsPerTerm)
	for range rounds {
		poly = normalEquations(points, terms).solve(nil)
		for i, at := range points {
			points[i].share = p.Mul(at.share, at.miss(poly))
		}
	}
	equations := normalEquations(points, terms)
	for k := range terms {
		poly = equations.solve(append(poly[:k], p.Round(poly[k], bits)))
	}
	worst = new(big.Float)
	for _, at := range points {
		if miss := at.miss(poly); miss.Cmp(worst) > 0 {
			worst = miss
		}
	}
	return poly, worst
}

// sample evaluates g at n Chebyshev nodes. As n is even, none is at an end or in the middle.
func sample(g goal, lo, hi float64, n int) []point {
	from, to := p.New(lo, workingBits), p.New(hi, workingBits)
	points := make([]point, n)
	for i := range points {
		sine := p.Sin(p.Quo(p.Mul(p.Pi(workingBits), p.Int(2*i+1)), p.Int(4*n)))
		x := p.Add(from, p.Mul(p.Sub(to, from), p.Mul(sine, sine)))
		want, weight := g(x)
		points[i] = point{x, want, weight, p.Mul(weight, weight)}
	}
	return points
}

// miss returns the weighted error of poly.
func (at point) miss(poly []p.Real) p.Real {
	sum := new(big.Float)
	for _, c := range slices.Backward(poly) {
		sum = p.Add(p.Mul(sum, at.x), c)
	}
	return p.Abs(p.Mul(p.Sub(sum, at.want), at.weight))
}

// Equations say that, for each i, the sum over j of moments[i+j] times coefficient j is right[i].
type equations struct{ moments, right []big.Float }

func normalEquations(points []point, terms int) equations {
	eq := equations{make([]big.Float, 2*terms-1), make([]big.Float, terms)}
	for _, at := range points {
		power := at.share
		for k := range eq.moments {
			eq.moments[k].Add(&eq.moments[k], power)
			if k < terms {
				eq.right[k].Add(&eq.right[k], p.Mul(power, at.want))
			}
			power = p.Mul(power, at.x)
		}
	}
	return eq
}

// solve returns the best coefficients that start with those given. The matrix is positive
// definite, so elimination needs no pivoting.
func (eq equations) solve(given []p.Real) []p.Real {
	n := len(eq.right)
	rows := make([][]p.Real, n)
	for i := range rows {
		for j := range n {
			rows[i] = append(rows[i], &eq.moments[i+j])
		}
		rows[i] = append(rows[i], &eq.right[i])
	}
	for last := n - 1; last >= len(given); last-- {
		for _, row := range rows[:last] {
			factor := p.Quo(row[last], rows[last][last])
			for j := range row {
				row[j] = p.Sub(row[j], p.Mul(factor, rows[last][j]))
			}
		}
	}
	poly := slices.Clone(given)
	for i := len(given); i < n; i++ {
		rest := rows[i][n]
		for j, c := range poly {
			rest = p.Sub(rest, p.Mul(rows[i][j], c))
		}
		poly = append(poly, p.Quo(rest, rows[i][i]))
	}
	return poly
}
