package spirv

import (
	"maps"
	"slices"
)

// Supported lists the instructions that are, by the names that Uses gives them.
func Supported() []string {
	list := slices.Collect(maps.Keys(opcodes))
	for name := range standard {
		list = append(list, string(standardSet)+" "+name)
	}
	slices.Sort(list)
	return list
}

// Uses lists the instructions of a module.
func Uses(module []byte) (list []string) {
	for _, in := range parse("", module).instructions {
		list = append(list, in.name)
	}
	return list
}

// Number returns the number of a member of an enumeration.
func Number(kind, name string) (uint32, bool) {
	for number, other := range names()[enumeration(kind)] {
		if other == name {
			return number, true
		}
	}
	return 0, false
}
