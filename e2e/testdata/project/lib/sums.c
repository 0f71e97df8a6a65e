#include <text.h>

unsigned checksum(const char *text, int rounds) {
  unsigned table[256], sum = 0;
  for (unsigned i = 0; i < 256; i++) {
    table[i] = i;
    for (int bit = 0; bit < 8; bit++)
      table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320u : 0);
  }
  for (int round = 0; round < rounds; round++)
    for (int i = 0; text[i]; i++)
      sum = sum >> 8 ^ table[(sum ^ text[i] ^ round) & 255];
  return sum;
}
