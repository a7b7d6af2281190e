package hashkeys

// hashKeys writes a 64-bit hash of each key, as a hash join does before it probes.
//
//weft:kernel HashKeys
func hashKeys(hashes, keys []uint64, seed uint64) {
	//weft:lanes
	for i, key := range keys {
		h := key + seed
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		hashes[i] = h ^ h>>31
	}
}
