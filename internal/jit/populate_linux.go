package jit

import "golang.org/x/sys/unix"

// populate asks for all the pages of a mapping at once, which is cheaper than a fault for each.
const populate = unix.MAP_POPULATE
