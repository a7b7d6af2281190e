//go:build !unix

package driver

// guardedRegion has no guard pages here. The spare byte keeps a pointer to the region's end valid.
func guardedRegion() []byte { return make([]byte, regionSize+1)[:regionSize] }
