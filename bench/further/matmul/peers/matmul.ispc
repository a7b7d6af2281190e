// targets: i32x8 i32x16

// Keeps four vectors of a row of c in registers, to hide the latency of the sums.
export void peer(uniform float c[], const uniform float a[], const uniform float b[], uniform int n) {
    const int l0 = programIndex, l1 = programIndex + programCount;
    const int l2 = programIndex + 2 * programCount, l3 = programIndex + 3 * programCount;
    for (uniform int i = 0; i < n; i++, a += n, c += n) {
        uniform int j = 0;
        for (; j + 4 * programCount <= n; j += 4 * programCount) {
            uniform float *uniform out = c + j;
            const uniform float *uniform row = b + j;
            float s0 = out[l0], s1 = out[l1], s2 = out[l2], s3 = out[l3];
            for (uniform int64 k = 0; k < n; k++, row += n) {
                s0 += a[k] * row[l0];
                s1 += a[k] * row[l1];
                s2 += a[k] * row[l2];
                s3 += a[k] * row[l3];
            }
            out[l0] = s0, out[l1] = s1, out[l2] = s2, out[l3] = s3;
        }
        foreach (l = j ... n) {
            float sum = c[l];
            for (uniform int k = 0; k < n; k++)
                sum += a[k] * b[k * n + l];
            c[l] = sum;
        }
    }
}
