#include "../board.h"
void aes_tables(void), aes_key(const uint8_t *), aes_ctr(uint8_t *, uint16_t, uint8_t *);
void aes_cbc_encrypt(uint8_t *, uint16_t, const uint8_t *), aes_cbc_decrypt(uint8_t *, uint16_t, const uint8_t *);

int main(void) {
  static uint8_t data[200];
  aes_tables();
  for (int i = 0; i < 200; i++)
    data[i] = noise();
  for (int message = 0; message < 4; message++) {
    aes_key(data + message);
    aes_cbc_encrypt(data, 160, data + 160);
    note_bytes(data, 160);
    aes_ctr(data, 150 + message, data + 180);
    aes_cbc_decrypt(data, 160, data + 160);
    note_bytes(data, 200);
    show();
  }
}
