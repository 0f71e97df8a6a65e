#include "../../common.h"

void dct_init(void);
void dct_image(const uint8_t *pixels, int width, int height, const float steps[64], int16_t *out);

int main(void) {
  enum { WIDTH = 640, HEIGHT = 480 };
  static int16_t out[WIDTH * HEIGHT];
  uint8_t *pixels = picture(WIDTH, HEIGHT, 1);
  dct_init();
  for (int quality = 1; quality <= 90; quality++) {
    float steps[64];
    for (int i = 0; i < 64; i++)
      steps[i] = 1 + (1 + i / 8 + i % 8) * 30.0f / quality;
    dct_image(pixels, WIDTH, HEIGHT, steps, out);
    if (quality % 30 == 0)
      printf("%08x\n", checksum(out, sizeof out));
  }
}
