// targets: i8x32 i16x16

// Differences stay in bytes, and their sums in 16 bits for as long as they fit.
export void peer(const uniform uint8 a[], const uniform uint8 b[], uniform int w, uniform int h, uniform int stride,
                 uniform int64 *uniform sum) {
    int32 total = 0;
    for (uniform int y = 0; y < h; y++, a += stride, b += stride)
        for (uniform int start = 0; start < w; start += 256 * programCount) {
            uint16 part = 0;
            foreach (x = start ... min(w, start + 256 * programCount))
                part += (uint16)(saturating_sub(a[x], b[x]) | saturating_sub(b[x], a[x]));
            total += part;
        }
    *sum = reduce_add(total);
}
