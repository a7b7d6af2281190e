#include "textflag.h"
#include "funcdata.h"

// The code finds the goroutine in R14 and its arguments at R15, and owns this
// frame from 16(SP) up. It returns in AX zero, or the address to resume at after
// a yield. Both registers are loaded anew each time, as the stack may have moved.
#define TRAMPOLINE \
	NO_LOCAL_POINTERS;     \
	MOVQ  code+0(FP), AX   \
run:                       \
	MOVQ  (TLS), R14       \
	MOVQ  args+8(FP), R15  \
	CALL  AX               \
	TESTQ AX, AX           \
	JNE   pause            \
	RET                    \
pause:                     \
	MOVQ  AX, 8(SP)        \
	CALL  yield<>(SB)      \
	MOVQ  8(SP), AX        \
	JMP   run

TEXT ·call512(SB), 0, $528-16
	TRAMPOLINE

TEXT ·call4K(SB), 0, $4112-16
	TRAMPOLINE

TEXT ·call32K(SB), 0, $32784-16
	TRAMPOLINE

TEXT ·call256K(SB), 0, $262160-16
	TRAMPOLINE

TEXT ·call2M(SB), 0, $2097168-16
	TRAMPOLINE

// The stack check that opens this function is what lets the runtime in. The
// assembler would leave it out if the frame were small.
TEXT yield<>(SB), 0, $256-0
	NO_LOCAL_POINTERS
	RET
