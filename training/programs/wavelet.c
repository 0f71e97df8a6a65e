// Denoises an image with a two-level integer Haar wavelet transform.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SIDE 64

static int32_t image[SIDE][SIDE], scratch[SIDE][SIDE];

static void add_noise(uint32_t seed) {
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            uint32_t h = (seed + (uint32_t)(y * SIDE + x)) * 2654435761u;
            image[y][x] = image[y][x] / 2 + x + y + (int32_t)((h ^ h << 9) >> 27);
        }
}

void split(const int32_t *restrict in, int32_t *restrict out, int half) {
    for (int i = 0; i < half; i++) {
        int32_t detail = in[2 * i + 1] - in[2 * i];
        out[i] = in[2 * i] + detail / 2;
        out[half + i] = detail;
    }
}

void join(const int32_t *restrict in, int32_t *restrict out, int half) {
    for (int i = 0; i < half; i++) {
        out[2 * i] = in[i] - in[half + i] / 2;
        out[2 * i + 1] = out[2 * i] + in[half + i];
    }
}

static void transpose_back(int n) {
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            image[x][y] = scratch[y][x];
}

void analyse(int n) {
    for (int pass = 0; pass < 2; pass++) {
        for (int y = 0; y < n; y++)
            split(image[y], scratch[y], n / 2);
        transpose_back(n);
    }
}

void rebuild(int n) {
    for (int pass = 0; pass < 2; pass++) {
        for (int y = 0; y < n; y++)
            join(image[y], scratch[y], n / 2);
        transpose_back(n);
    }
}

int shrink(int limit) {
    int zeros = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = y < SIDE / 4 ? SIDE / 4 : 0; x < SIDE; x++) {
            int32_t v = image[y][x];
            image[y][x] = v > limit ? v - limit : v < -limit ? v + limit : 0;
            zeros += image[y][x] == 0;
        }
    return zeros;
}

static uint32_t digest(uint32_t h) {
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            h += (uint32_t)image[y][x] * (uint32_t)(x ^ y);
    return h;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    uint32_t h = 1;
    long zeros = 0;
    for (int r = 0; r < 44 * scale; r++) {
        add_noise(h);
        analyse(SIDE);
        analyse(SIDE / 2);
        zeros += shrink(4 + r % 5);
        rebuild(SIDE / 2);
        rebuild(SIDE);
        h = digest(h);
    }
    printf("zeros %ld\nimage %08x\n", zeros, h);
    return 0;
}
