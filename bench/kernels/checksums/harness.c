#include "../../common.h"

uint16_t crc16(const uint8_t *data, size_t size);
uint32_t adler32(const uint8_t *data, size_t size);
uint16_t internet_sum(const uint8_t *data, size_t size);

int main(void) {
  uint8_t *data = picture(256, 256, 1);
  uint32_t sums[3] = {0};
  for (int packet = 0; packet < 50000; packet++) {
    const uint8_t *start = data + next_random() % 60000;
    size_t size = 64 + next_random() % 1437;
    sums[0] += crc16(start, 64);
    sums[1] += adler32(start, size);
    sums[2] += internet_sum(start, size);
  }
  printf("%08x %08x %08x\n", sums[0], sums[1], sums[2]);
}
