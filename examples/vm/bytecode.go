package main

type program []function

type function struct {
	name string
	code []instruction // the last is a jump or a return
}

const registers = 8

type instruction struct {
	op     opcode
	d      int // the register to set
	target int // the instruction to jump to, or the function to call
	a, b   operand
}

// An operand is a register, or else a number.
type operand struct {
	isRegister bool
	n          int64
}

type opcode uint8

const (
	set opcode = iota
	add
	sub
	mul
	and
	shr // by the low six bits of b
	jump
	jumpIfEqual
	jumpIfLess
	call
	ret
)

func (op opcode) jumps() bool { return jump <= op && op <= jumpIfLess }

// interpret calls a function of the program.
func (p program) interpret(index int, x, y int64) int64 {
	r, code := [registers]int64{x, y}, p[index].code
	for pc := 0; ; {
		in := &code[pc]
		pc++
		a, b := in.a.n, in.b.n
		if in.a.isRegister {
			a = r[a]
		}
		if in.b.isRegister {
			b = r[b]
		}
		switch in.op {
		case set:
			r[in.d] = a
		case add:
			r[in.d] = a + b
		case sub:
			r[in.d] = a - b
		case mul:
			r[in.d] = a * b
		case and:
			r[in.d] = a & b
		case shr:
			r[in.d] = a >> (b & 63)
		case jump, jumpIfEqual, jumpIfLess:
			if in.op == jump || in.op == jumpIfEqual && a == b || in.op == jumpIfLess && a < b {
				pc = in.target
			}
		case call:
			r[in.d] = p.interpret(in.target, a, b)
		case ret:
			return a
		}
	}
}
