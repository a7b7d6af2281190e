// targets: i32x8 i32x16 i16x16

// Stores whole pixels, which avoids scatters.
export void peer(uniform uint32 pix[], const uniform uint8 ys[], const uniform uint8 cbs[], const uniform uint8 crs[],
                 uniform int, uniform int n) {
    foreach (i = 0 ... n) {
        int32 y = ((int32)ys[i] << 14) + (1 << 13), cb = (int32)cbs[i] - 128, cr = (int32)crs[i] - 128;
        pix[i] = clamp((y + 22970 * cr) >> 14, 0, 255) | clamp((y - 5638 * cb - 11700 * cr) >> 14, 0, 255) << 8 |
                 clamp((y + 29032 * cb) >> 14, 0, 255) << 16 | 0xff000000;
    }
}
