# A function has the registers r0 to r7, which hold int64s. Its arguments are in r0 and r1, and the
# others start at zero. D is a register, and A and B are registers or numbers.
#
#   set D A                 jump LABEL
#   add D A B               jeq LABEL A B     jump if A == B
#   sub, mul, and likewise  jlt LABEL A B     jump if A < B
#   shr D A B               call D FUNCTION A B
#                           ret A

func fib
	jlt small r0 2
	sub r1 r0 1
	call r1 fib r1 0
	sub r2 r0 2
	call r2 fib r2 0
	add r0 r1 r2
small:
	ret r0

func ackermann
	jeq base r0 0
	sub r2 r0 1
	set r3 1
	jeq outer r1 0
	sub r1 r1 1
	call r3 ackermann r0 r1
outer:
	call r0 ackermann r2 r3
	ret r0
base:
	add r0 r1 1
	ret r0

# The number of steps that the Collatz sequence takes from r0 to 1.
func collatz
	set r1 0
step:
	jlt done r0 2
	add r1 r1 1
	and r2 r0 1
	jeq even r2 0
	mul r0 r0 3
	add r0 r0 1
	jump step
even:
	shr r0 r0 1
	jump step
done:
	ret r1

# The start below r0 that has the longest Collatz sequence.
func longest
next:
	sub r0 r0 1
	jlt done r0 1
	call r4 collatz r0 0
	jlt next r4 r2
	set r2 r4
	set r3 r0
	jump next
done:
	ret r3
