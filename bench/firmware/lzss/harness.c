#include "../board.h"
uint16_t encode_samples(const int16_t *, uint16_t, uint8_t *), decode_samples(const uint8_t *, uint16_t, int16_t *);
uint16_t write_page(const uint8_t *, uint16_t, uint8_t *, uint16_t), read_page(uint8_t *, uint16_t, uint8_t *, uint16_t);

int main(void) {
  static int16_t samples[300];
  static uint8_t data[900], page[512];
  for (int n = 0; n < 3; n++) {
    for (int i = 0; i < 300; i++)
      samples[i] = 2000 + 9 * (i & 31) + (noise() % 8 ? 0 : noise() % 128);
    uint16_t length = write_page(data, encode_samples(samples, 300, data), page, sizeof page);
    note_bytes(page, length);
    page[40] ^= n == 2;
    for (uint16_t i = decode_samples(data, read_page(page, length, data, sizeof data), samples); i--;)
      note(samples[i]);
    show();
  }
}
