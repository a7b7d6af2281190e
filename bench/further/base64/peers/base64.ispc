// targets: i8x32 i16x16

#define U8(x) ((uniform uint8)(x))
#define ABOVE(v, k, add) (uint8)select((int8)(v) > (uniform int8)(k), (varying int8)(add), (varying int8)0)

// Computes the letter, which avoids a gather.
static inline uint8 letter(uint8 v) {
    return v + U8(65) + ABOVE(v, 25, 6) - ABOVE(v, 51, 75) - ABOVE(v, 61, 15) + ABOVE(v, 62, 3);
}

// A lane makes one letter from two bytes, which constant shuffles bring to it.
export void peer(uniform uint8 dst[], const uniform uint8 src[], uniform int, uniform int n) {
    const int place = programIndex & 3, first = (programIndex >> 2) * 3;
    uniform int64 i = 0, o = 0;
    for (; i + programCount <= n; i += programCount / 4 * 3, o += programCount) {
        uint8 v = (src + i)[programIndex];
        uint16 high = shuffle((int8)v, first + max(place - 1, 0)), low = (uint8)shuffle((int8)v, first + min(place, 2));
        uint16 pair = high << (uniform uint16)8 | low;
        const uint16 up = (uint16)1 << (uint16)(8 - 2 * place);
        (dst + o)[programIndex] = letter((uint8)((uint16)(pair * up) >> (uniform uint16)10));
    }
    foreach (g = 0 ... (uniform int)(n - i) / 3) {
        uint8 a = src[i + 3 * g], b = src[i + 3 * g + 1], c = src[i + 3 * g + 2];
        dst[o + 4 * g] = letter(a >> 2);
        dst[o + 4 * g + 1] = letter((a & 3) << 4 | b >> 4);
        dst[o + 4 * g + 2] = letter((b & 15) << 2 | c >> 6);
        dst[o + 4 * g + 3] = letter(c & 63);
    }
}
