// Two points fill a register, and each of their coordinates scales a column of the matrix.
void peer(float *restrict dst, const float *restrict src, const float *restrict m, int n) {
    float column[4][8];
    for (int k = 0; k < 4; k++)
        for (int j = 0; j < 8; j++)
            column[k][j] = m[j % 4 * 4 + k];
    long i = 0;
#pragma clang loop vectorize(disable) unroll_count(2)
    for (; i + 8 <= 4L * n; i += 8)
#pragma clang loop unroll(full)
        for (int j = 0; j < 8; j++) {
            const float *p = src + i + (j & 4);
            dst[i + j] = column[0][j] * p[0] + column[1][j] * p[1] + column[2][j] * p[2] + column[3][j] * p[3];
        }
    for (int j = 0; i + j < 4L * n; j++)
        dst[i + j] = column[0][j] * src[i] + column[1][j] * src[i + 1] + column[2][j] * src[i + 2] + column[3][j] * src[i + 3];
}
