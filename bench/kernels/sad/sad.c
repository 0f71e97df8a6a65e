/* Motion estimation: the sum of absolute differences between blocks of two frames. */
#include "../../common.h"

enum { BLOCK = 4, RANGE = 8 };

static int difference(const unsigned char *a, const unsigned char *b, int width) {
  int sum = 0;
  for (int y = 0; y < BLOCK; y++)
    for (int x = 0; x < BLOCK; x++)
      sum += abs(a[y * width + x] - b[y * width + x]);
  return sum;
}

int main(int argc, char **argv) {
  int width = argc > 1 ? atoi(argv[1]) : 352, height = 288;
  unsigned char *frame = picture(width, height, 1), *before = picture(width, height + 3, 1) + 2 * width + 1;
  unsigned short sums[2 * RANGE + 1][2 * RANGE + 1];
  for (int y = RANGE; y + BLOCK + RANGE <= height; y += BLOCK) {
    uint32_t row = 0;
    for (int x = RANGE; x + BLOCK + RANGE <= width; x += BLOCK) {
      for (int dy = -RANGE; dy <= RANGE; dy++)
        for (int dx = -RANGE; dx <= RANGE; dx++)
          sums[dy + RANGE][dx + RANGE] = difference(frame + y * width + x, before + (y + dy) * width + x + dx, width);
      row = row * 31 + checksum(sums, sizeof sums);
    }
    printf("%08x\n", row);
  }
}
