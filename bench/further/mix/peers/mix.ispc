// targets: i16x16 i8x32 i32x16

// The scaled sample fits 16 bits unless the gain is -32768.
export void peer(uniform int16 dst[], const uniform int16 src[], uniform int16 gain, uniform int n) {
    if (gain == -32768)
        foreach (i = 0 ... n)
            dst[i] = saturating_sub(dst[i], src[i]);
    else
        foreach (i = 0 ... n)
            dst[i] = saturating_add(dst[i], (int16)((int32)src[i] * (uniform int32)gain >> 15));
}
