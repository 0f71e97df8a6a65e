// Runs the pooling, normalising and attention layers of a small network.
#include "nests.h"

#define CELL(c, y, x) (((c) * h + (y)) * w + (x))

static void pool(const float *in, float *out, int channels, int h, int w) {
    for (int c = 0; c < channels; c++)
        for (int y = 0; y < h; y += 2)
            for (int x = 0; x < w; x += 2)
                *out++ = (in[CELL(c, y, x)] + in[CELL(c, y, x + 1)] + in[CELL(c, y + 1, x)] + in[CELL(c, y + 1, x + 1)]) / 4;
}

void normalise(float *rows, int count, int width) {
    for (int r = 0; r < count; r++) {
        float mean = 0, spread = 0.001f;
        for (int i = 0; i < width; i++)
            mean += rows[r * width + i] / width;
        for (int i = 0; i < width; i++)
            spread += (rows[r * width + i] - mean) * (rows[r * width + i] - mean);
        for (int i = 0; i < width; i++)
            rows[r * width + i] = (rows[r * width + i] - mean) / sqrtf(spread);
    }
}

void attend(const float *rows, float *out, int count, int width) {
    for (int q = 0; q < count; q++)
        for (int k = 0; k <= q; k++) {
            float match = 0;
            for (int i = 0; i < width; i++)
                match += rows[q * width + i] * rows[k * width + i];
            for (int i = 0; i < width; i++)
                out[q * width + i] += expf(match) * rows[k * width + i];
        }
}

int main(int argc, char **argv) {
    int channels = SIZE(24), side = 32, width = side * side / 4;
    float *in = ARRAY(float, channels * side * side), *rows = ARRAY(float, channels * width), *out = ARRAY(float, channels * width);
    FILL(in, channels * side * side, UNIT());
    for (int round = 0; round < 3; round++) {
        pool(in, rows, channels, side, side);
        normalise(rows, channels, width);
        attend(rows, out, channels, width);
    }
    printf("%.3g\n", out[5 * width]);
}
