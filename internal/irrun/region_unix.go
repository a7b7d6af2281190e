//go:build unix

package irrun

import (
	"sync"

	"golang.org/x/sys/unix"
)

// Regions are kept for reuse, by size: mapping one takes longer than most runs do.
var regions = struct {
	sync.Mutex
	free map[int][][]byte
}{free: map[int][][]byte{}}

// takeRegion returns at least size bytes whose neighbours on both sides fault when touched.
func takeRegion(size int) ([]byte, error) {
	page := unix.Getpagesize()
	size = (size/page + 1) * page
	regions.Lock()
	defer regions.Unlock()
	if free := regions.free[size]; len(free) > 0 {
		regions.free[size] = free[:len(free)-1]
		return free[len(free)-1], nil
	}
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	region := all[page : page+size]
	return region, unix.Mprotect(region, unix.PROT_READ|unix.PROT_WRITE)
}

func returnRegion(region []byte) {
	regions.Lock()
	defer regions.Unlock()
	regions.free[len(region)] = append(regions.free[len(region)], region)
}
