// targets: i32x8 i32x16

// A lane is one coordinate of the result, which needs no transposing.
export void peer(uniform float dst[], const uniform float src[], const uniform float m[], uniform int n) {
    const int row = 4 * (programIndex & 3), point = programIndex & ~3;
    const float x = m[row], y = m[row + 1], z = m[row + 2], w = m[row + 3];
    foreach (i = 0 ... 4 * n) {
        float p = src[i];
        dst[i] = x * shuffle(p, point) + y * shuffle(p, point + 1) + z * shuffle(p, point + 2) + w * shuffle(p, point + 3);
    }
}
