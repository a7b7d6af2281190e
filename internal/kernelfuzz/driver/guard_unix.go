//go:build unix

package driver

import (
	"log"

	"golang.org/x/sys/unix"
)

// guardedRegion returns memory whose neighbours on both sides fault when touched.
func guardedRegion() []byte {
	page := unix.Getpagesize()
	all, err := unix.Mmap(-1, 0, regionSize+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		log.Fatal(err)
	}
	region := all[page : page+regionSize]
	if err := unix.Mprotect(region, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		log.Fatal(err)
	}
	return region
}
