#include <stdint.h>
#include <stdlib.h>

// A row's sum is kept in 32 bits, for which clang uses vpsadbw.
void peer(const uint8_t *restrict a, const uint8_t *restrict b, long w, long h, long stride, int64_t *sum) {
    int64_t total = 0;
    for (long y = 0; y < h; y++, a += stride, b += stride) {
        uint32_t row = 0;
#pragma clang loop vectorize_width(32) interleave_count(2)
        for (long x = 0; x < w; x++)
            row += abs(a[x] - b[x]);
        total += row;
    }
    *sum = total;
}
