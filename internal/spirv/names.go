package spirv

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

//go:generate go run ./grammar /usr/include/spirv/unified1

//go:embed names.txt
var namesText string

// An enumeration is one of the lists in the specification. The rest of the package goes by the
// names of their members, so that whatever it does not know it can still refuse by name.
type enumeration string

const (
	coreSet         enumeration = "Op"
	standardSet     enumeration = "GLSL.std.450"
	builtIns        enumeration = "BuiltIn"
	capabilities    enumeration = "Capability"
	decorations     enumeration = "Decoration"
	dimensions      enumeration = "Dim"
	executionModes  enumeration = "ExecutionMode"
	executionModels enumeration = "ExecutionModel"
	imageOperands   enumeration = "ImageOperands"
	storageClasses  enumeration = "StorageClass"
)

var names = sync.OnceValue(func() map[enumeration]map[uint32]string {
	all := map[enumeration]map[uint32]string{}
	for line := range strings.Lines(namesText) {
		kind, members, _ := strings.Cut(line, " ")
		if all[enumeration(kind)] == nil {
			all[enumeration(kind)] = map[uint32]string{}
		}
		for member := range strings.FieldsSeq(members) {
			digits, name, _ := strings.Cut(member, "=")
			if number, err := strconv.ParseUint(digits, 10, 32); err == nil {
				all[enumeration(kind)][uint32(number)] = name
			}
		}
	}
	return all
})

// name returns what a member is called, or else its number.
func (e enumeration) name(number uint32) string {
	if name, ok := names()[e][number]; ok {
		return name
	}
	return "number " + strconv.FormatUint(uint64(number), 10)
}
