#include <stdint.h>

// clang does not vectorise a loop that leaves early, so this tests a block at a time.
void peer(const uint8_t *restrict a, const uint8_t *restrict b, int64_t *length, long lenA, long lenB) {
    long i = 0, n = lenA < lenB ? lenA : lenB;
    for (; i + 128 <= n; i += 128) {
        uint8_t differ = 0;
        for (int j = 0; j < 128; j++)
            differ |= a[i + j] ^ b[i + j];
        if (differ)
            break;
    }
    while (i < n && a[i] == b[i])
        i++;
    *length = i;
}
