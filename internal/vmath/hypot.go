package vmath

// hypot takes the root of the sum of squares. If that sum is not a normal number, it scales x and y
// by a power of two and starts again.
func (e *emitter) hypot(x, y value) value {
	squares := func(x, y value) value { return e.fma(x, x, e.mul(y, y)) }
	sum := squares(x, y)
	return e.rarely(e.unusual(sum), e.sqrt(sum), func() value {
		up, down := e.twoTo(e.bias*3/4), e.twoTo(-e.bias*3/4)
		small := e.less(sum, e.num(1))
		factor := e.choose(small, up, down)
		length := e.mul(e.sqrt(squares(e.mul(x, factor), e.mul(y, factor))), e.choose(small, down, up))
		infinite := e.or(e.equal(e.abs(x), e.inf()), e.equal(e.abs(y), e.inf()))
		return e.choose(infinite, e.inf(), length)
	})
}
