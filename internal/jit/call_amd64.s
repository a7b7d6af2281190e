#include "textflag.h"
#include "funcdata.h"

// The code finds the goroutine in R14 and its arguments at R15, and owns this
// frame from 16(SP) up. It returns in AX zero, or the address to resume at after
// a yield. Both registers are loaded anew each time, as the stack may have moved.
#define TRAMPOLINE \
	NO_LOCAL_POINTERS;         \
run:                           \
	MOVQ  (TLS), R14           \
	MOVQ  args+8(FP), R15      \
	MOVQ  code+0(FP), AX       \
	CALL  AX                   \
	TESTQ AX, AX               \
	JNE   pause                \
	MOVB  $1, finished+24(FP)  \
	RET                        \
pause:                         \
	MOVQ  AX, code+0(FP)       \
	CALL  yield<>(SB)          \
	MOVQ  done+16(FP), AX      \
	MOVQ  AX, 0(SP)            \
	CALL  ·isClosed(SB)        \
	CMPB  8(SP), $0            \
	JEQ   run                  \
	MOVB  $0, finished+24(FP)  \
	RET

TEXT ·call512(SB), 0, $528-25
	TRAMPOLINE

TEXT ·call4K(SB), 0, $4112-25
	TRAMPOLINE

TEXT ·call32K(SB), 0, $32784-25
	TRAMPOLINE

TEXT ·call256K(SB), 0, $262160-25
	TRAMPOLINE

TEXT ·call2M(SB), 0, $2097168-25
	TRAMPOLINE

// The stack check that opens this function is what lets the runtime in. The
// assembler would leave it out if the frame were small.
TEXT yield<>(SB), 0, $256-0
	NO_LOCAL_POINTERS
	RET
