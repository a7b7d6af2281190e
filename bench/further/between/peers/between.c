#include <stdint.h>

// Builds a word at a time, with one comparison for each row.
void peer(uint64_t *restrict bitmap, const int64_t *restrict column, int64_t lo, int64_t hi, int words, int n) {
    if (lo > hi)
        return;
    uint64_t span = (uint64_t)hi - lo;
    long i = 0;
    for (; i + 64 <= n; i += 64) {
        uint64_t word = 0;
#pragma clang loop vectorize_width(4) interleave_count(4)
        for (long j = 0; j < 64; j++)
            word |= (uint64_t)((uint64_t)column[i + j] - lo <= span) << j;
        bitmap[i / 64] |= word;
    }
    for (; i < n; i++)
        bitmap[i / 64] |= (uint64_t)((uint64_t)column[i] - lo <= span) << i % 64;
}
