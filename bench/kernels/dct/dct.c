#include <math.h>
#include <stdint.h>

static float basis[8][8];

void dct_init(void) {
  for (int u = 0; u < 8; u++)
    for (int x = 0; x < 8; x++)
      basis[u][x] = (u ? 0.5f : sqrtf(0.125f)) * cosf((2 * x + 1) * u * 3.14159265f / 16);
}

/* Transforms and quantises each 8 x 8 block of a grey image, as a JPEG encoder does. */
void dct_image(const uint8_t *pixels, int width, int height, const float steps[64], int16_t *out) {
  for (int top = 0; top < height; top += 8)
    for (int left = 0; left < width; left += 8) {
      float rows[8][8];
      for (int y = 0; y < 8; y++)
        for (int u = 0; u < 8; u++) {
          float sum = 0;
          for (int x = 0; x < 8; x++)
            sum += basis[u][x] * (pixels[(top + y) * width + left + x] - 128);
          rows[y][u] = sum;
        }
      for (int v = 0; v < 8; v++)
        for (int u = 0; u < 8; u++) {
          float sum = 0;
          for (int y = 0; y < 8; y++)
            sum += basis[v][y] * rows[y][u];
          *out++ = (int16_t)(sum / steps[v * 8 + u]);
        }
    }
}
