#include "../harness.h"
#include <stb/stb_perlin.h>

static void work(void) {
  for (int row = 0; row < 64; row++) {
    float values[64][6];
    for (int column = 0; column < 64; column++) {
      float x = column * 0.173f - 4 - 37.3f * variant, y = row * 0.219f - 6, z = (row + column) * 0.05f, *v = values[column];
      v[0] = stb_perlin_noise3(x, y, z, 0, 0, 0);
      v[1] = stb_perlin_noise3_seed(x, y, z, 8, 4, 0, row);
      v[2] = stb_perlin_ridge_noise3(x, y, z, 2, 0.5f, 1, 5);
      v[3] = stb_perlin_fbm_noise3(x, y, z, 2, 0.5f, 5);
      v[4] = stb_perlin_turbulence_noise3(x, y, z, 2, 0.5f, 5);
      v[5] = stb_perlin_noise3_wrap_nonpow2(x, y, z, 7, 5, 0, (unsigned char)row);
    }
    printf("%08x\n", checksum(values, sizeof values));
  }
}

int main(void) { EACH_ROUND work(); }
