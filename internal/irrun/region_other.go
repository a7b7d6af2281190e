//go:build !unix

package irrun

// takeRegion has no guard pages here. The spare byte keeps a pointer to the region's end valid.
func takeRegion(size int) ([]byte, error) { return make([]byte, size+1)[:size], nil }

func returnRegion([]byte) {}
