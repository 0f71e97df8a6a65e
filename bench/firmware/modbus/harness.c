#include "../board.h"
uint16_t modbus_crc(const uint8_t *, uint8_t);
uint8_t modbus_poll(uint8_t *);
void modbus_receive(uint8_t);

int main(void) {
  static const uint8_t functions[16] = {1, 2, 3, 3, 3, 4, 5, 6, 6, 8, 15, 15, 16, 16, 16, 43};
  for (int frame = 1; frame <= 200; frame++) {
    uint8_t in[96] = {frame % 23 ? 17 : frame & 1, functions[noise() % 16], 0, noise() % 64, 0, noise() % 32}, out[96];
    uint8_t length = in[1] < 15 ? 6 : 7 + 2 * in[5];
    if (in[1] == 5)
      in[4] = frame & 1 ? 0xff : 0, in[5] = frame % 7 == 0;
    for (int i = 6; i < length; i++)
      in[i] = noise();
    uint16_t crc = modbus_crc(in, length) + (frame % 19 == 0);
    in[length++] = crc, in[length++] = crc >> 8;
    for (int i = 0; i < length; i++)
      modbus_receive(in[i]);
    note_bytes(out, modbus_poll(out));
    if (frame % 50 == 0)
      show();
  }
}
