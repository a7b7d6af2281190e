package main

import "github.com/weftsimd/weft"

// An invocation is the arguments and the result of the compiled program.
type invocation struct {
	Function int
	Args     [2]int64
	Result   int64
}

type word = weft.Val[int64]

// A compiler records a program.
type compiler struct {
	b         *weft.Builder
	functions []func(x, y word) word // each records a call
}

func (p program) compile(backend weft.Backend) (*weft.Func[invocation], error) {
	return weft.Compile(func(b *weft.Builder, args *invocation) {
		c, entries := &compiler{b: b}, map[int]func(){}
		for i, f := range p {
			c.functions = append(c.functions, weft.Define(b, func(x, y word) word { return c.function(f.code, x, y) }))
			entries[i] = func() {
				x, y := weft.Field(b, &args.Args[0]).Get(), weft.Field(b, &args.Args[1]).Get()
				weft.Field(b, &args.Result).Set(c.functions[i](x, y))
			}
		}
		weft.Switch(weft.Field(b, &args.Function).Get(), entries, nil)
	}, backend)
}

// A frame records one function. Its registers are Vars, so they end up in the CPU's.
type frame struct {
	*compiler
	code    []instruction
	r       [registers]weft.Var[word]
	pc      weft.Var[weft.Val[int]]
	targets map[int]func() // for each instruction that is jumped to, the code from there
}

// function records a loop around a switch that has a case for each target of a jump.
func (c *compiler) function(code []instruction, x, y word) word {
	b, zero := c.b, x.Const(0)
	f := &frame{compiler: c, code: code, pc: weft.NewVar(b.Int(0))}
	for i := range f.r {
		f.r[i] = weft.NewVar(zero)
	}
	f.r[0].Set(x)
	f.r[1].Set(y)
	f.targets = map[int]func(){0: func() { f.block(0) }}
	for _, in := range code {
		if in.op.jumps() {
			f.targets[in.target] = func() { f.block(in.target) }
		}
	}
	b.Loop(func() { weft.Switch(f.pc.Get(), f.targets, b.Break) })
	return zero
}

// block records the instructions from pc up to the next target.
func (f *frame) block(pc int) {
	for f.instruction(f.code[pc]) {
		if pc++; f.targets[pc] != nil {
			f.jump(pc)
			return
		}
	}
}

// instruction records one, and reports whether the next may follow it.
func (f *frame) instruction(in instruction) bool {
	switch a, b, d := f.operand(in.a), f.operand(in.b), f.r[in.d]; in.op {
	case set:
		d.Set(a)
	case add:
		d.Set(a.Add(b))
	case sub:
		d.Set(a.Sub(b))
	case mul:
		d.Set(a.Mul(b))
	case and:
		d.Set(weft.And(a, b))
	case shr:
		d.Set(weft.Shr(a, weft.And(b, b.Const(63))))
	case jump:
		f.jump(in.target)
	case jumpIfEqual:
		f.b.If(a.Eq(b), func() { f.jump(in.target) })
	case jumpIfLess:
		f.b.If(a.Lt(b), func() { f.jump(in.target) })
	case call:
		d.Set(f.functions[in.target](a, b))
	case ret:
		f.b.Return(a)
	}
	return in.op != jump && in.op != ret
}

func (f *frame) operand(x operand) word {
	if x.isRegister {
		return f.r[x.n].Get()
	}
	return weft.Const(f.b, x.n)
}

func (f *frame) jump(pc int) {
	f.pc.Set(f.b.Int(pc))
	f.b.Continue()
}
