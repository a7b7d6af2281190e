#include "textflag.h"
#include "funcdata.h"

// The code finds the goroutine in g and its arguments at R26, and owns this frame
// from 16(RSP) up. It returns in R0 zero, or the address to resume at after a
// yield. R26 is loaded anew each time, as the stack may have moved. The result of
// isClosed falls on the code's first byte, which waits in the slot of ours meanwhile.
#define TRAMPOLINE \
	NO_LOCAL_POINTERS;          \
run:                            \
	MOVD  args+8(FP), R26       \
	MOVD  code+0(FP), R0        \
	CALL  (R0)                  \
	CBNZ  R0, pause             \
	MOVD  $1, R0                \
	MOVB  R0, finished+24(FP)   \
	RET                         \
pause:                          \
	MOVD  R0, code+0(FP)        \
	CALL  yield<>(SB)           \
	MOVBU 16(RSP), R0           \
	MOVB  R0, finished+24(FP)   \
	MOVD  done+16(FP), R0       \
	MOVD  R0, 8(RSP)            \
	CALL  ·isClosed(SB)         \
	MOVBU 16(RSP), R0           \
	MOVBU finished+24(FP), R1   \
	MOVB  R1, 16(RSP)           \
	CBZ   R0, run               \
	MOVB  ZR, finished+24(FP)   \
	RET

TEXT ·call512(SB), 0, $520-25
	TRAMPOLINE

TEXT ·call4K(SB), 0, $4104-25
	TRAMPOLINE

TEXT ·call32K(SB), 0, $32776-25
	TRAMPOLINE

TEXT ·call256K(SB), 0, $262152-25
	TRAMPOLINE

TEXT ·call2M(SB), 0, $2097160-25
	TRAMPOLINE

// The stack check that opens this function is what lets the runtime in. The
// assembler would leave it out if the frame were small.
TEXT yield<>(SB), 0, $256-0
	NO_LOCAL_POINTERS
	RET

// No cache line is shorter than 16 bytes. The register that gives their real size
// cannot be read on every system.
TEXT ·publish(SB), NOSPLIT, $0-24
	MOVD code_base+0(FP), R0
	MOVD code_len+8(FP), R2
	ADD  R0, R2
	MOVD R0, R1

clean:
	DC  CVAU, R1
	ADD $16, R1
	CMP R2, R1
	BLO clean
	DSB $11

invalidate:
	WORD $0xd50b7520 // ic ivau, x0
	ADD  $16, R0
	CMP  R2, R0
	BLO  invalidate
	DSB  $11
	ISB  $15
	RET
