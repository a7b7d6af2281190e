package jit

import (
	"os"
	"runtime"
	"sync"
	"weak"
)

// Mapping and unmapping cost more than compiling a small function does, so such functions take their
// pages from a chunk, and each pays only for making its own executable. No page is shared or used twice.

// A chunk is a mapping. It is unmapped once no Func points to it.
type chunk struct {
	rest []byte // the pages that are still writable, and empty
}

// maxChunk bounds the bytes that one small function can keep mapped.
const maxChunk = 64 << 10

// open is the chunk that is being filled. Chunks start small, for the sake of a program that compiles once.
var open struct {
	sync.Mutex
	chunk weak.Pointer[chunk]
	size  int // of the next
}

// place copies code to executable pages of its own.
func place(code []byte) (pages []byte, c *chunk, err error) {
	page := os.Getpagesize()
	if pages, c, err = takePages((len(code) + page - 1) &^ (page - 1)); err != nil {
		return nil, nil, err
	}
	copy(pages, code)
	return pages[:len(code)], c, makeExecutable(pages)
}

func takePages(size int) (pages []byte, c *chunk, err error) {
	open.Lock()
	defer open.Unlock()
	if c = open.chunk.Value(); c == nil || len(c.rest) < size {
		mapping, err := mapWritable(max(size, open.size))
		if err != nil {
			return nil, nil, err
		}
		c, open.size = &chunk{mapping}, min(2*len(mapping), maxChunk)
		runtime.AddCleanup(c, unmap, mapping)
		if len(mapping) > size {
			open.chunk = weak.Make(c)
		}
	}
	pages, c.rest = c.rest[:size], c.rest[size:]
	return pages, c, nil
}
