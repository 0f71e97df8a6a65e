/* A two-dimensional histogram of neighbouring pixels, whose bins saturate at 255. */
#include "../../common.h"

static void count(const unsigned char *pixels, int width, int height, int distance, unsigned char *bins) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x + distance < width; x++) {
      int bin = pixels[y * width + x] * 256 + pixels[y * width + x + distance];
      if (bins[bin] < 255)
        bins[bin]++;
    }
}

int main(int argc, char **argv) {
  int width = argc > 1 ? atoi(argv[1]) : 500, height = 400;
  unsigned char *pixels = picture(width, height, 1), *bins = malloc(256 * 256);
  for (int distance = 1; distance <= 40; distance++) {
    memset(bins, 0, 256 * 256);
    count(pixels, width, height, distance, bins);
    printf("%08x\n", checksum(bins, 256 * 256));
  }
}
