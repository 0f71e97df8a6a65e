#include <stdint.h>
#include <stdio.h>

size_t pack(const uint8_t *input, size_t length, uint8_t *output, size_t room);
uint32_t adler(const uint8_t *input, size_t length);

int main(void) {
  static uint8_t input[4000], output[600];
  for (size_t i = 0; i < sizeof input; i++)
    input[i] = i * i / 50000;
  for (size_t room = 0; room <= sizeof output; room += 150) {
    size_t length = pack(input, sizeof input, output, room);
    printf("%zu %08x\n", length, adler(output, length));
  }
}
