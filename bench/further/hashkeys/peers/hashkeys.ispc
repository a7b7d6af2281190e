// targets: i64x4 i32x8 i32x16

export void peer(uniform uint64 hashes[], const uniform uint64 keys[], uniform uint64 seed, uniform int n) {
    foreach (i = 0 ... n) {
        uint64 h = keys[i] + seed;
        h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9ull;
        h = (h ^ h >> 27) * 0x94d049bb133111ebull;
        hashes[i] = h ^ h >> 31;
    }
}
