#include <stdint.h>

static inline uint32_t clamp(int32_t v) { return v < 0 ? 0 : v > 255 ? 255 : v; }

// Stores whole pixels, which avoids byte shuffles.
void peer(uint32_t *restrict pix, const uint8_t *restrict ys, const uint8_t *restrict cbs, const uint8_t *restrict crs, int room, int n) {
    for (int i = 0; i < n; i++) {
        int32_t y = (ys[i] << 14) + (1 << 13), cb = cbs[i] - 128, cr = crs[i] - 128;
        pix[i] = clamp((y + 22970 * cr) >> 14) | clamp((y - 5638 * cb - 11700 * cr) >> 14) << 8 |
                 clamp((y + 29032 * cb) >> 14) << 16 | 0xff000000;
    }
}
