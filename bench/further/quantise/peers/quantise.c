#include <math.h>
#include <stdint.h>

void peer(int8_t *restrict dst, const float *restrict src, float scale, int n) {
#pragma clang loop vectorize_width(32)
    for (int i = 0; i < n; i++) {
        float q = rintf(src[i] * scale);
        q = q < 127 ? q : 127;
        dst[i] = (int32_t)(q > -127 ? q : -127);
    }
}
