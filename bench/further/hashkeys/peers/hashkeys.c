#include <stdint.h>

void peer(uint64_t *restrict hashes, const uint64_t *restrict keys, uint64_t seed, int n) {
#pragma clang loop vectorize_width(4) interleave_count(4)
    for (int i = 0; i < n; i++) {
        uint64_t h = keys[i] + seed;
        h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9;
        h = (h ^ h >> 27) * 0x94d049bb133111eb;
        hashes[i] = h ^ h >> 31;
    }
}
