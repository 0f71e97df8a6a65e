/* What the harnesses share. All of it also holds where int has 16 bits. */
#include <stdint.h>
#include <stdio.h>

static uint16_t noise_state = 0xace1;
static uint16_t noise(void) {
  noise_state ^= noise_state << 7;
  noise_state ^= noise_state >> 9;
  return noise_state ^= noise_state << 8;
}

static uint16_t low_sum, high_sum;
static void note(uint16_t value) { high_sum += low_sum += value; }
static void note_bytes(const uint8_t *bytes, uint16_t n) {
  while (n--)
    note(*bytes++);
}

/* Without printf, which would be most of the image. */
static void show(void) {
  for (uint32_t sum = (uint32_t)high_sum << 16 | low_sum, digits = 8; digits--; sum <<= 4)
    putchar("0123456789abcdef"[sum >> 28]);
  putchar('\n');
}
