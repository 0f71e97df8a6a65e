#include <stdint.h>

static uint8_t clamp(int value) { return value < 0 ? 0 : value > 255 ? 255 : value; }

/* Filters a grey image with a square mask whose weights sum to 256. The border is left alone. */
void convolve(const uint8_t *in, uint8_t *out, int width, int height, const int16_t *mask, int side) {
  int radius = side / 2;
  for (int y = radius; y < height - radius; y++)
    for (int x = radius; x < width - radius; x++) {
      int sum = 0;
      for (int dy = 0; dy < side; dy++)
        for (int dx = 0; dx < side; dx++)
          sum += mask[dy * side + dx] * in[(y + dy - radius) * width + x + dx - radius];
      out[y * width + x] = clamp(sum >> 8);
    }
}
