package text

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func Example() {
	const s = "warp & wëft"
	fmt.Println(len(s), "bytes,", CountRunes(s), "characters, ASCII up to byte", IndexNonASCII(s))

	digits := make([]byte, 8)
	EncodeHex(digits, []byte("weft"))
	fmt.Println(string(digits))
	// Output:
	// 12 bytes, 11 characters, ASCII up to byte 8
	// 77656674
}

func TestKnownValues(t *testing.T) {
	for _, test := range []struct {
		s            string
		runes, index int
		hex          string
	}{
		{"", 0, -1, ""},
		{"\x00\x7f", 2, -1, "007f"},
		{"a€b", 3, 1, "61e282ac62"},
		{"🧵", 1, 0, "f09fa7b5"},
	} {
		hex := make([]byte, 2*len(test.s))
		EncodeHex(hex, []byte(test.s))
		runes, index := CountRunes(test.s), IndexNonASCII(test.s)
		if runes != test.runes || index != test.index || string(hex) != test.hex {
			t.Errorf("got %d, %d, %s; want %+v", runes, index, hex, test)
		}
	}
}

func noise(n int) []byte {
	b := make([]byte, n)
	rand.NewChaCha8([32]byte{byte(n)}).Read(b)
	return b
}

func TestAgainstPlainGo(t *testing.T) {
	for n := range 300 {
		src, ascii := noise(n), strings.Repeat("x", n)
		for _, s := range []string{string(src), ascii, ascii + "é" + ascii} {
			if got, want := CountRunes(s), countRunes(s); got != want {
				t.Errorf("CountRunes(%q) = %d, want %d", s, got, want)
			}
			if got, want := IndexNonASCII(s), indexNonASCII(s); got != want {
				t.Errorf("IndexNonASCII(%q) = %d, want %d", s, got, want)
			}
		}
		got, want := make([]byte, 2*n), make([]byte, 2*n)
		EncodeHex(got, src)
		encodeHex(want, src)
		if !bytes.Equal(got, want) {
			t.Errorf("EncodeHex wrote %s, want %s", got, want)
		}
	}
}

func BenchmarkCountRunes(b *testing.B) {
	s := strings.Repeat("Le tisserand croise la chaîne et la trame. 経糸と緯糸。", 256)
	for b.Loop() {
		CountRunes(s)
	}
}

func BenchmarkIndexNonASCII(b *testing.B) {
	s := strings.Repeat("GET /index.html HTTP/1.1 200 OK\n", 512) + "é"
	for b.Loop() {
		IndexNonASCII(s)
	}
}

func BenchmarkEncodeHex(b *testing.B) {
	src, dst := noise(8192), make([]byte, 2*8192)
	for b.Loop() {
		EncodeHex(dst, src)
	}
}
