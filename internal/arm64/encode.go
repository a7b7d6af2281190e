package arm64

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/mach"
)

func log2(n int) int { return bits.Len(uint(n)) - 1 }

// encode returns the machine code of in, a row of the form table whose operands fit their fields.
func encode(in *mach.Inst) uint32 {
	f, size := &forms[in.Op], int(in.Size)
	word := f.bits | f.sizing.encode(size)
	for i, a := range f.args {
		var o mach.Operand
		if i < len(in.Args) {
			o = in.Args[i]
		}
		word |= a.encode(o, size, in.Cond)
	}
	if in.Op == VMOV { // an ORR of a register with itself
		word |= uint32(in.Args[1].At.Num()) << rm
	}
	if in.Cond&signed != 0 && f.name[0] == '?' {
		word &^= 1 << 29
	}
	return word
}

func (s sizing) encode(size int) uint32 {
	log, is8 := uint32(log2(size)), uint32(size/8&1)
	return [...]uint32{
		inSF: is8 << 31, inSFAndN: is8<<31 | is8<<22, inType: is8 << 22, inQ: is8 << 30,
		inSize: log << 22, inList: log << 10, inAccess: log&3<<30 | log>>2<<23,
		inImm5: uint32(size) << 16, inImmH: uint32(size) << 19,
	}[s.field]
}

func (a arg) encode(o mach.Operand, size int, cond mach.Cond) uint32 {
	reg, n, width := uint32(o.At.Num())<<a.at, uint32(o.Disp), uint32(8*size)
	switch a.kind {
	case hidden, listNext, immZero, immOnes:
		return 0
	case shifted:
		return reg | uint32(o.Scale)<<22 | n<<10
	case vecHalf, listFirst:
		return reg | uint32(cond&upper)<<30
	case lane:
		return reg | (2*n+1)*uint32(size)<<16
	case laneSource:
		return reg | n*uint32(size)<<11
	case laneFactor:
		word := n * uint32(size) / 4
		return reg | word>>1<<11 | word&1<<21
	case laneList:
		at := n*uint32(size) | uint32(size/8)
		return reg | at>>3<<30 | at&7<<10 | uint32(min(log2(size), 2))<<14
	case imm12:
		if n > 0xfff {
			return 1<<22 | n>>12<<10
		}
		return n << 10
	case imm16:
		part, shift := splitImm16(o.Disp)
		return uint32(part)<<5 | uint32(shift/16)<<21
	case immMask:
		field, _ := encodeMask(uint64(o.Disp), size)
		return field << 10
	case immLeft:
		return -n%width<<16 | (width-1-n)<<10
	case immRight:
		return n<<16 | (width-1)<<10
	case immField:
		return n<<16 | (n+uint32(o.Scale)-1)<<10
	case laneLeft:
		return (width + n) << 16
	case laneRight:
		return (2*width - n) << 16
	case immByte:
		return n << a.at
	case condition:
		return uint32(cond) << 12
	case condition1:
		return uint32(cond.Not()) << 12
	case memory:
		switch {
		case o.Scale != 0:
			return reg | 0x00206800 | uint32(o.IndexAt)<<rm | uint32(min(o.Scale-1, 1))<<12
		case fitsScaled(o.Disp, size):
			return reg | 1<<24 | n/uint32(size)<<10
		}
		return reg | n&0x1ff<<12
	case memoryPair:
		return reg | uint32(o.Disp/int64(size))&0x7f<<15
	}
	return reg
}

// splitImm16 returns the one halfword of n that may not be zero, and its place.
func splitImm16(n int64) (part uint16, shift int) {
	shift = bits.TrailingZeros64(uint64(n)) & 48
	return uint16(n >> shift), shift
}

func fitsImm12(n int64) bool { return n&^0xfff == 0 || n&^0xfff000 == 0 }

func fitsScaled(offset int64, size int) bool {
	return offset%int64(size) == 0 && uint64(offset)/uint64(size) <= 0xfff
}

// fitsOffset reports whether one load or store of that size reaches an offset from its base.
func fitsOffset(offset int64, size int) bool {
	return fitsScaled(offset, size) || -256 <= offset && offset < 256
}

func fitsPair(offset int64) bool {
	return offset%vectorBytes == 0 && -64*vectorBytes <= offset && offset < 64*vectorBytes
}

// encodeMask returns the fields N, immr and imms for a logical immediate of that size, if x is one.
func encodeMask(x uint64, size int) (field uint32, ok bool) {
	if size < 8 {
		x = x<<32 | x&(1<<32-1)
	}
	if x == 0 || ^x == 0 {
		return 0, false
	}
	// Turn a run of ones to the bottom. Its length and that of the gap above it make the period.
	turn := bits.TrailingZeros64(x &^ bits.RotateLeft64(x, 1))
	x = bits.RotateLeft64(x, -turn)
	ones := bits.TrailingZeros64(^x)
	period := min(ones+bits.TrailingZeros64(x>>ones), 64)
	if bits.RotateLeft64(x, period) != x || period&(period-1) != 0 {
		return 0, false
	}
	return uint32(period/64<<12 | -turn&(period-1)<<6 | (-2*period|(ones-1))&0x3f), true
}

func fitsMask(x int64, size int) bool {
	_, ok := encodeMask(uint64(x), size)
	return ok
}
