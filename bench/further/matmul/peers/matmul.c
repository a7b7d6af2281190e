enum { BLOCK = 64 };

// Keeps a block of a row of c in eight registers, enough to hide the latency of the sums.
void peer(float *restrict c, const float *restrict a, const float *restrict b, long n) {
    for (long i = 0; i < n; i++, a += n, c += n) {
        long j = 0;
        for (; j + BLOCK <= n; j += BLOCK) {
            float sum[BLOCK];
#pragma clang loop unroll(full)
            for (int l = 0; l < BLOCK; l++)
                sum[l] = c[j + l];
#pragma clang loop vectorize(disable)
            for (long k = 0; k < n; k++)
#pragma clang loop unroll(full)
                for (int l = 0; l < BLOCK; l++)
                    sum[l] += a[k] * b[k * n + j + l];
#pragma clang loop unroll(full)
            for (int l = 0; l < BLOCK; l++)
                c[j + l] = sum[l];
        }
        for (long k = 0; j < n && k < n; k++)
            for (long l = j; l < n; l++)
                c[l] += a[k] * b[k * n + l];
    }
}
