/* A data logger's flash pages: differences of samples, packed by LZSS, under a CRC-32. */
#include <stdint.h>

enum { WINDOW_BITS = 7, LENGTH_BITS = 4, SHORTEST = 2, LONGEST = SHORTEST + (1 << LENGTH_BITS) - 1 };
struct bits { uint8_t *bytes; uint16_t at, end; };

static void put_bits(struct bits *to, uint16_t value, uint8_t n) {
  for (; n-- && to->at < to->end; to->at++) {
    if (to->at % 8 == 0)
      to->bytes[to->at / 8] = 0;
    to->bytes[to->at / 8] |= (value >> n & 1) << (7 - to->at % 8);
  }
}

static uint16_t get_bits(struct bits *from, uint8_t n) {
  uint16_t value = 0;
  for (; n-- && from->at < from->end; from->at++)
    value = value << 1 | (from->bytes[from->at / 8] >> (7 - from->at % 8) & 1);
  return value;
}

static uint32_t crc32(const uint8_t *bytes, uint16_t n) {
  uint32_t crc = 0xffffffff;
  for (uint16_t i = 0; i < n; i++) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

/* Small differences take one byte. Returns the length. */
uint16_t encode_samples(const int16_t *samples, uint16_t n, uint8_t *out) {
  uint16_t length = 0;
  for (uint16_t i = 0; i < n; i++) {
    int16_t change = samples[i] - (i ? samples[i - 1] : 0);
    uint16_t folded = change < 0 ? -2 * change - 1 : 2 * change;
    for (; folded >= 128; folded >>= 7)
      out[length++] = folded | 128;
    out[length++] = folded;
  }
  return length;
}

uint16_t decode_samples(const uint8_t *in, uint16_t length, int16_t *samples) {
  uint16_t n = 0, folded = 0;
  for (uint16_t i = 0, shift = 0; i < length; i++) {
    if (folded |= (uint16_t)(in[i] & 127) << shift, in[i] & 128 && shift < 14) {
      shift += 7;
      continue;
    }
    samples[n] = (n ? samples[n - 1] : 0) + (folded & 1 ? -(int16_t)(folded / 2) - 1 : folded / 2);
    n++, folded = shift = 0;
  }
  return n;
}

/* Returns the page's length, or 0 if it does not fit. */
uint16_t write_page(const uint8_t *in, uint16_t n, uint8_t *page, uint16_t room) {
  struct bits to = {page, 0, 8 * room};
  uint32_t crc = crc32(in, n);
  put_bits(&to, n, 12), put_bits(&to, crc >> 16, 16), put_bits(&to, crc, 16);
  for (uint16_t i = 0; i < n;) {
    uint16_t best = 0, distance = 0;
    for (uint16_t back = 1; back <= i && back <= 1 << WINDOW_BITS; back++) {
      uint16_t length = 0;
      while (length < LONGEST && i + length < n && in[i + length - back] == in[i + length])
        length++;
      if (length > best)
        best = length, distance = back;
    }
    if (put_bits(&to, best >= SHORTEST, 1), best >= SHORTEST)
      put_bits(&to, distance - 1, WINDOW_BITS), put_bits(&to, best - SHORTEST, LENGTH_BITS), i += best;
    else
      put_bits(&to, in[i++], 8);
  }
  return to.at < to.end ? (to.at + 7) / 8 : 0;
}

/* Returns the data's length, or 0 if the page is damaged. */
uint16_t read_page(uint8_t *page, uint16_t length, uint8_t *out, uint16_t room) {
  struct bits from = {page, 0, 8 * length};
  uint16_t n = get_bits(&from, 12);
  uint32_t crc = (uint32_t)get_bits(&from, 16) << 16;
  if (crc |= get_bits(&from, 16), n > room)
    return 0;
  for (uint16_t i = 0; i < n;) {
    if (!get_bits(&from, 1)) {
      out[i++] = get_bits(&from, 8);
      continue;
    }
    uint16_t distance = get_bits(&from, WINDOW_BITS) + 1, count = get_bits(&from, LENGTH_BITS) + SHORTEST;
    if (distance > i || count > n - i)
      return 0;
    for (; count--; i++)
      out[i] = out[i - distance];
  }
  return crc32(out, n) == crc ? n : 0;
}
