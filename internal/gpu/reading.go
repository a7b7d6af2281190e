package gpu

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/weftsimd/weft/internal/diag"
)

// Catch lets a reader give up by panicking with a diag.Refusal, or with several. It must be deferred.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case diag.Refusal:
		*err = diag.Refusals{r}
	case diag.Refusals:
		*err = r
	default:
		panic(r)
	}
}

// Text returns source as UTF-8, without a byte-order mark.
func Text(source []byte) string { return string(UTF8(source)) }

// UTF8 is Text for a caller that wants no copy of what is UTF-8 already.
func UTF8(source []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(source, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(source, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(source, []byte("\ufeff"))
	}
	units := make([]uint16, len(source)/2-1)
	for i := range units {
		units[i] = order.Uint16(source[2+2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

// Quotable returns a name in the characters that are safe both on a terminal and in a string in GLSL.
func Quotable(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return '/'
		case r == '"' || r < ' ' || r > '~':
			return '_'
		}
		return r
	}, name)
}

// List joins names for a message, which has room for only so many.
func List(names []string) string {
	const most = 16
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
