#include "../../common.h"

void fir(const float *in, float *out, int count, const float *coefficients, int taps);

int main(void) {
  enum { BLOCK = 4096, TAPS = 127 };
  static float in[BLOCK + TAPS - 1], out[BLOCK], coefficients[TAPS];
  for (int k = 0; k < TAPS; k++)
    coefficients[k] = noise() / TAPS;
  uint32_t sum = 0;
  for (int block = 0; block < 200; block++) {
    memmove(in, in + BLOCK, (TAPS - 1) * sizeof *in);
    for (int i = 0; i < BLOCK; i++)
      in[TAPS - 1 + i] = noise();
    fir(in, out, BLOCK, coefficients, TAPS);
    sum += checksum(out, sizeof out);
  }
  printf("%08x\n", sum);
}
