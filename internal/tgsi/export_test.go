package tgsi

import (
	"maps"
	"slices"
)

// Opcodes lists those that are supported.
var Opcodes = slices.Sorted(maps.Keys(opcodes))
