// Package text scans and encodes bytes.
package text

//go:generate go run github.com/weftsimd/weft/cmd/weft gen

// countRunes returns the number of characters in s, which must be valid UTF-8.
//
//weft:kernel CountRunes
func countRunes(s string) int {
	n := 0
	for i := range len(s) {
		if s[i]&0xC0 != 0x80 { // not a continuation byte
			n++
		}
	}
	return n
}

// indexNonASCII returns the index of the first byte of s that is not ASCII, or -1.
//
//weft:kernel IndexNonASCII
func indexNonASCII(s string) int {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return i
		}
	}
	return -1
}

// encodeHex writes two hexadecimal digits to dst for each byte of src.
//
//weft:kernel EncodeHex
func encodeHex(dst, src []byte) {
	for i, b := range src {
		dst[2*i] = hexDigit(b >> 4)
		dst[2*i+1] = hexDigit(b & 15)
	}
}

func hexDigit(n byte) byte {
	if n < 10 {
		return '0' + n
	}
	return 'a' + n - 10
}
