// Thresholds an image, thins it, and measures distances in it.
#include "nests.h"

void threshold(const uint8_t *in, uint8_t *out, size_t count, int level) {
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] > level;
}

void erode(const uint8_t *in, uint8_t *out, int w, int h) {
    for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
            out[y * w + x] = in[y * w + x] & in[y * w + x - 1] & in[y * w + x + 1] & in[(y - 1) * w + x] & in[(y + 1) * w + x];
}

static void distances(const uint8_t *in, int *d, int w, int h) {
    for (int y = 1; y < h; y++)
        for (int x = 1; x < w; x++) {
            int up = d[(y - 1) * w + x], left = d[y * w + x - 1];
            d[y * w + x] = in[y * w + x] ? 1 + (up < left ? up : left) : 0;
        }
}

static long integral(const int *d, long *sums, int w, int h) {
    for (int y = 1; y < h; y++)
        for (int x = 1; x < w; x++)
            sums[y * w + x] = d[y * w + x] + sums[(y - 1) * w + x] + sums[y * w + x - 1] - sums[(y - 1) * w + x - 1];
    return sums[w * h - 1];
}

int main(int argc, char **argv) {
    int w = SIZE(160), h = 120, *d = ARRAY(int, w * h);
    uint8_t *a = ARRAY(uint8_t, 3 * w * h), *b = a + w * h, *c = b + w * h;
    long *sums = ARRAY(long, w * h);
    FILL(a, w * h, draw());
    for (int level = 5; level < 60; level += 5) {
        threshold(a, b, w * h, level);
        erode(b, c, w, h);
        distances(c, d, w, h);
        printf("%ld\n", integral(d, sums, w, h));
    }
}
