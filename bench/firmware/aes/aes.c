/* AES-128 in CBC and CTR mode, with its tables worked out at the start to save flash. */
#include <stdint.h>
#include <string.h>

static uint8_t forward[256], backward[256], keys[176];

static uint8_t twice(uint8_t x) { return x << 1 ^ (x & 0x80 ? 0x1b : 0); }
static uint8_t turn(uint8_t x, uint8_t by) { return x << by | x >> (8 - by); }

static uint8_t times(uint8_t a, uint8_t b) {
  uint8_t product = 0;
  for (; b; b >>= 1, a = twice(a))
    if (b & 1)
      product ^= a;
  return product;
}

void aes_tables(void) {
  uint8_t p = 1, q = 1;
  do {
    p ^= twice(p);
    q = times(q, 0xf6);
    forward[p] = q ^ turn(q, 1) ^ turn(q, 2) ^ turn(q, 3) ^ turn(q, 4) ^ 0x63;
    backward[forward[p]] = p;
  } while (p != 1);
  forward[0] = 0x63;
}

void aes_key(const uint8_t *key) {
  uint8_t constant = 1;
  memcpy(keys, key, 16);
  for (int i = 16; i < 176; i += 4) {
    uint8_t word[4];
    for (int j = 0; j < 4; j++)
      word[j] = i % 16 ? keys[i - 4 + j] : forward[keys[i - 4 + (j + 1) % 4]];
    if (i % 16 == 0)
      word[0] ^= constant, constant = twice(constant);
    for (int j = 0; j < 4; j++)
      keys[i + j] = keys[i - 16 + j] ^ word[j];
  }
}

static void add(uint8_t *state, const uint8_t *other) {
  for (int i = 0; i < 16; i++)
    state[i] ^= other[i];
}

static void substitute_and_shift(uint8_t *state, const uint8_t *table, int step) {
  uint8_t old[16];
  memcpy(old, state, 16);
  for (int i = 0; i < 16; i++)
    state[i] = table[old[(i * step) & 15]];
}

static void mix(uint8_t *state) {
  for (uint8_t *c = state; c < state + 16; c += 4) {
    uint8_t first = c[0], all = c[0] ^ c[1] ^ c[2] ^ c[3];
    for (int i = 0; i < 4; i++)
      c[i] ^= all ^ twice(c[i] ^ (i < 3 ? c[i + 1] : first));
  }
}

static void unmix(uint8_t *state) {
  for (uint8_t *c = state; c < state + 16; c += 4) {
    uint8_t even = twice(twice(c[0] ^ c[2])), odd = twice(twice(c[1] ^ c[3]));
    c[0] ^= even, c[1] ^= odd, c[2] ^= even, c[3] ^= odd;
  }
  mix(state);
}

static void encrypt(uint8_t *state) {
  add(state, keys);
  for (int round = 1; round <= 10; round++) {
    substitute_and_shift(state, forward, 5);
    if (round < 10)
      mix(state);
    add(state, keys + 16 * round);
  }
}

static void decrypt(uint8_t *state) {
  for (int round = 10; round > 0; round--) {
    add(state, keys + 16 * round);
    if (round < 10)
      unmix(state);
    substitute_and_shift(state, backward, 13);
  }
  add(state, keys);
}

void aes_cbc_encrypt(uint8_t *data, uint16_t length, const uint8_t *chain) {
  for (; length >= 16; length -= 16, chain = data, data += 16) {
    add(data, chain);
    encrypt(data);
  }
}

void aes_cbc_decrypt(uint8_t *data, uint16_t length, const uint8_t *start) {
  for (uint16_t at = length & ~15; at;) {
    decrypt(data + (at -= 16));
    add(data + at, at ? data + at - 16 : start);
  }
}

void aes_ctr(uint8_t *data, uint16_t length, uint8_t *counter) {
  uint8_t stream[16];
  for (uint16_t i = 0; i < length; i++) {
    if (i % 16 == 0) {
      memcpy(stream, counter, 16);
      encrypt(stream);
      for (int j = 15; j >= 0 && ++counter[j] == 0; j--)
        ;
    }
    data[i] ^= stream[i % 16];
  }
}
