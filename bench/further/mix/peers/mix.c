#include <stdint.h>

static inline int16_t clip(int32_t v) { return v > INT16_MAX ? INT16_MAX : v < INT16_MIN ? INT16_MIN : v; }

// The scaled sample fits 16 bits unless the gain is -32768.
void peer(int16_t *restrict dst, const int16_t *restrict src, int16_t gain, int n) {
    if (gain == INT16_MIN)
        for (int i = 0; i < n; i++)
            dst[i] = clip(dst[i] - src[i]);
    else
        for (int i = 0; i < n; i++)
            dst[i] = clip(dst[i] + (int16_t)(src[i] * gain >> 15));
}
