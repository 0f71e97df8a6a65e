// Removes speckle from a grey image with a separable median, then stretches contrast.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { W = 128, H = 72 };
typedef uint8_t Pixel;
typedef struct { Pixel low, high; } Range;

static Pixel frame[H][W], work[H][W];
static uint32_t rng = 2463;

static Pixel median3(Pixel a, Pixel b, Pixel c) {
    Pixel low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

void expose(int phase) {
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++)
            frame[y][x] = (Pixel)(40 + frame[y][x] / 4 + ((x + 2 * y + phase) & 63));
}

static void speckle(int count) {
    while (count--) {
        rng = rng * 1103515245u + 12345u;
        frame[(rng >> 20) % H][(rng >> 9) % W] = rng & 256 ? 255 : 0;
    }
}

void filter_rows(void) {
    for (int y = 0; y < H; y++) {
        work[y][0] = frame[y][0];
        work[y][W - 1] = frame[y][W - 1];
        for (int x = 1; x < W - 1; x++)
            work[y][x] = median3(frame[y][x - 1], frame[y][x], frame[y][x + 1]);
    }
}

void filter_columns(void) {
    for (int x = 0; x < W; x++)
        for (int y = 1; y < H - 1; y++)
            frame[y][x] = median3(work[y - 1][x], work[y][x], work[y + 1][x]);
}

Range interior_range(void) {
    Range r = {255, 0};
    for (int y = 1; y < H - 1; y++)
        for (int x = 1; x < W - 1; x++) {
            if (frame[y][x] < r.low) r.low = frame[y][x];
            if (frame[y][x] > r.high) r.high = frame[y][x];
        }
    return r;
}

unsigned stretch(Range r) {
    int gain = 255 * 256 / (r.high - r.low + 1);
    unsigned total = 0;
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) {
            int v = (frame[y][x] - r.low) * gain / 256;
            frame[y][x] = (Pixel)(v < 0 ? 0 : v > 255 ? 255 : v);
            total += frame[y][x];
        }
    return total;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    unsigned light = 0;
    for (int r = 0; r < 24 * scale; r++) {
        expose((int)(light % 64));
        speckle(300);
        filter_rows();
        filter_columns();
        light = light * 3 + stretch(interior_range());
    }
    printf("light %u\ncentre %d\n", light, frame[H / 2][W / 2]);
    return 0;
}
