#include "../../common.h"

struct biquad {
  int16_t b0, b1, b2, a1, a2;
  int16_t x1, x2, y1, y2;
};

void filter(struct biquad *sections, int count, int16_t *samples, int length);
void despike(const int16_t *in, int16_t *out, int length);

int main(void) {
  enum { LENGTH = 1024 };
  struct biquad sections[] = {{1014, 2028, 1014, -17180, 4852}, {1277, 2554, 1277, -21642, 10367}, {1105, 2210, 1105, -18727, 6763}};
  int16_t raw[LENGTH + 4], clean[LENGTH];
  uint32_t sum = 0;
  for (int block = 0; block < 3000; block++) {
    for (int i = 0; i < LENGTH + 4; i++)
      raw[i] = (i & 255) * 16 + next_random() % 2048;
    despike(raw, clean, LENGTH + 4);
    filter(sections, 3, clean, LENGTH);
    sum += checksum(clean, sizeof clean);
  }
  printf("%08x\n", sum);
}
