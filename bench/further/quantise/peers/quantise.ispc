// targets: i32x8 i32x16 i16x16 i8x32

export void peer(uniform int8 dst[], const uniform float src[], uniform float scale, uniform int n) {
    foreach (i = 0 ... n)
        dst[i] = (int8)(int32)clamp(round(src[i] * scale), -127.0f, 127.0f);
}
