// targets: i8x32 i16x16

export void peer(const uniform uint8 a[], const uniform uint8 b[], uniform int64 *uniform length, uniform int lenA, uniform int lenB) {
    uniform int64 i = 0, n = min(lenA, lenB);
    for (; i + 2 * programCount <= n; i += 2 * programCount) {
        const uniform uint8 *uniform p = a + i, *uniform q = b + i;
        if (any((p[programIndex] != q[programIndex]) | (p[programIndex + programCount] != q[programIndex + programCount])))
            break;
    }
    while (i < n && a[i] == b[i])
        i++;
    *length = i;
}
