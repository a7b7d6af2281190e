package spirv

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/weftsimd/weft/internal/gpu"
)

const (
	magic       = 0x07230203
	headerWords = 5
	lastVersion = 0x0106
)

// Is reports whether source starts as a module does.
func Is(source []byte) bool { return byteOrder(source) != nil }

func byteOrder(source []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(source) >= 4 && order.Uint32(source) == magic {
			return order
		}
	}
	return nil
}

// split returns the words of each instruction.
func split(source []byte) (instructions [][]uint32, err error) {
	order := byteOrder(source)
	switch {
	case order == nil:
		return nil, errors.New("this is not SPIR-V: it does not start with the magic number")
	case len(source) > gpu.MaxSource:
		return nil, fmt.Errorf("the module is larger than the limit of %d MiB", gpu.MaxSource>>20)
	case len(source) < 4*headerWords || len(source)%4 != 0:
		return nil, fmt.Errorf("the module is truncated, or was copied as text: its %d bytes are not a header and whole words", len(source))
	}
	words := make([]uint32, len(source)/4)
	for i := range words {
		words[i] = order.Uint32(source[4*i:])
	}
	if version := words[1] >> 8; version < 0x0100 || version > lastVersion {
		return nil, fmt.Errorf("SPIR-V version %d.%d is not supported: weft reads 1.0 to 1.%d", version>>8, version&0xff, lastVersion&0xff)
	}
	for words = words[headerWords:]; len(words) > 0; {
		count, number := int(words[0]>>16), len(instructions)+1
		switch {
		case count == 0:
			return nil, fmt.Errorf("instruction %d is malformed: its length is zero", number)
		case count > len(words):
			return nil, fmt.Errorf("the module is truncated: it ends within instruction %d, %s", number, coreSet.name(words[0]&0xffff))
		case number > maxInstructions:
			return nil, fmt.Errorf("the module has more instructions than the limit of %d", maxInstructions)
		}
		instructions, words = append(instructions, words[:count:count]), words[count:]
	}
	return instructions, nil
}

// text returns the string that words start with, and the words after it.
func text(words []uint32) (string, []uint32) {
	var s []byte
	for i, word := range words {
		for k := range 4 {
			c := byte(word >> (8 * k))
			if c == 0 {
				return string(s), words[i+1:]
			}
			s = append(s, c)
		}
	}
	return string(s), nil
}
