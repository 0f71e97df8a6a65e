#include "../../common.h"

void convolve(const uint8_t *in, uint8_t *out, int width, int height, const int16_t *mask, int side);

int main(void) {
  enum { WIDTH = 800, HEIGHT = 600 };
  static const int16_t sharpen[9] = {0, -64, 0, -64, 512, -64, 0, -64, 0};
  static const int16_t blur[25] = {1, 4, 6, 4, 1, 4, 16, 24, 16, 4, 6, 24, 36, 24, 6, 4, 16, 24, 16, 4, 1, 4, 6, 4, 1};
  uint8_t *image = picture(WIDTH, HEIGHT, 1), *other = calloc(WIDTH, HEIGHT);
  for (int pass = 0; pass < 5; pass++) {
    convolve(image, other, WIDTH, HEIGHT, blur, 5);
    convolve(other, image, WIDTH, HEIGHT, sharpen, 3);
  }
  printf("%08x\n", checksum(image, WIDTH * HEIGHT));
}
