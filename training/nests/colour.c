// Converts, dithers and resamples an image of three channels.
#include "nests.h"

#define PIXEL(x, y, c) (3 * ((y) * w + (x)) + (c))

void to_luma(const uint8_t *rgb, int *luma, int w, int h) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            luma[y * w + x] = (77 * rgb[PIXEL(x, y, 0)] + 150 * rgb[PIXEL(x, y, 1)] + 29 * rgb[PIXEL(x, y, 2)]) >> 8;
}

static int dither(int *luma, int w, int h) {
    int lit = 0;
    for (int y = 0; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++) {
            int on = luma[y * w + x] > 127, error = luma[y * w + x] - 255 * on;
            luma[y * w + x + 1] += error * 7 / 16;
            luma[(y + 1) * w + x - 1] += error * 3 / 16;
            luma[(y + 1) * w + x] += error * 5 / 16;
            luma[(y + 1) * w + x + 1] += error / 16;
            lit += on;
        }
    return lit;
}

static void shift(const uint8_t *in, uint8_t *out, int w, int h, int fx, int fy) {
    for (int y = 0; y < h - 1; y++)
        for (int x = 0; x < w - 1; x++)
            for (int c = 0; c < 3; c++)
                out[PIXEL(x, y, c)] = ((8 - fy) * ((8 - fx) * in[PIXEL(x, y, c)] + fx * in[PIXEL(x + 1, y, c)]) +
                                       fy * ((8 - fx) * in[PIXEL(x, y + 1, c)] + fx * in[PIXEL(x + 1, y + 1, c)])) / 64;
}

int main(int argc, char **argv) {
    int w = SIZE(128), h = 96, *luma = ARRAY(int, w * h);
    uint8_t *a = ARRAY(uint8_t, 3 * w * h), *b = ARRAY(uint8_t, 3 * w * h);
    FILL(a, 3 * w * h, draw());
    for (int f = 0; f < 8; f++) {
        shift(a, b, w, h, f, 7 - f);
        to_luma(b, luma, w, h);
        printf("%d\n", dither(luma, w, h));
    }
}
