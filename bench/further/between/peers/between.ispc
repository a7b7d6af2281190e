// targets: i64x4 i32x8 i32x16

// Builds a word at a time, with one comparison for each row.
export void peer(uniform uint64 bitmap[], const uniform int64 column[], uniform int64 lo, uniform int64 hi,
                 uniform int, uniform int n) {
    if (lo > hi)
        return;
    uniform uint64 span = hi - lo;
    uniform int64 i = 0;
    for (; i + 64 <= n; i += 64) {
        uniform uint64 outside = 0;
        for (uniform int j = 0; j < 64; j += programCount)
            outside |= (uniform uint64)packmask((uint64)((column + i + j)[programIndex] - lo) > span) << j;
        bitmap[i >> 6] |= ~outside;
    }
    for (; i < n; i++)
        if ((uniform uint64)(column[i] - lo) <= span)
            bitmap[i >> 6] |= 1ull << (i & 63);
}
