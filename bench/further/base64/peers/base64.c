#include <stdint.h>

// Computes the letter, since clang does not vectorise a table of bytes.
static inline uint8_t letter(int8_t v) {
    return v + 'A' + (-(v > 25) & 6) - (-(v > 51) & 75) - (-(v > 61) & 15) + (-(v > 62) & 3);
}

void peer(uint8_t *restrict dst, const uint8_t *restrict src, int room, int n) {
#pragma clang loop vectorize_width(32)
    for (long i = 0; i < n / 3; i++) {
        uint8_t a = src[3 * i], b = src[3 * i + 1], c = src[3 * i + 2];
        dst[4 * i] = letter(a >> 2);
        dst[4 * i + 1] = letter((a & 3) << 4 | b >> 4);
        dst[4 * i + 2] = letter((b & 15) << 2 | c >> 6);
        dst[4 * i + 3] = letter(c & 63);
    }
}
