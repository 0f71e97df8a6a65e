// Sorts by digits, and counts pairs of neighbouring levels.
#include "nests.h"

static void by_digit(const uint32_t *in, uint32_t *out, int n, int shift) {
    int start[257] = {0};
    for (int i = 0; i < n; i++)
        start[(in[i] >> shift & 255) + 1]++;
    for (int d = 0; d < 256; d++)
        start[d + 1] += start[d];
    for (int i = 0; i < n; i++)
        out[start[in[i] >> shift & 255]++] = in[i];
}

void neighbours(const uint32_t *image, int w, int h, int table[16][16]) {
    for (int y = 0; y < h; y++)
        for (int x = 1; x < w; x++)
            table[image[y * w + x - 1] % 16][image[y * w + x] % 16]++;
}

int distinct(const uint32_t *sorted, int n) {
    int count = 1;
    for (int i = 1; i < n; i++)
        if (sorted[i] != sorted[i - 1])
            count++;
    return count;
}

int main(int argc, char **argv) {
    int w = SIZE(200), h = 150, n = w * h, table[16][16] = {{0}};
    uint32_t *a = ARRAY(uint32_t, n), *b = ARRAY(uint32_t, n);
    FILL(a, n, draw() % 60000);
    for (int round = 0; round < 4; round++) {
        neighbours(a, w, h, table);
        by_digit(a, b, n, 0);
        by_digit(b, a, n, 8);
    }
    printf("%d %d\n", distinct(a, n), table[3][4]);
}
