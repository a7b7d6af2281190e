//go:build !unix

package wefttest

import "testing"

// Guarded returns a page of memory. Only on Unix do its neighbours fault.
func Guarded(*testing.T) []byte { return make([]byte, 4096) }
