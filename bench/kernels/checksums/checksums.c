#include <stddef.h>
#include <stdint.h>

/* CRC-16/CCITT, a bit at a time, as on a device with no room for a table. */
uint16_t crc16(const uint8_t *data, size_t size) {
  uint16_t crc = 0xffff;
  for (size_t i = 0; i < size; i++) {
    crc ^= data[i] << 8;
    for (int bit = 0; bit < 8; bit++)
      crc = crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1;
  }
  return crc;
}

uint32_t adler32(const uint8_t *data, size_t size) {
  uint32_t a = 1, b = 0;
  while (size > 0) {
    size_t run = size < 5552 ? size : 5552;
    for (size_t i = 0; i < run; i++) {
      a += data[i];
      b += a;
    }
    a %= 65521, b %= 65521;
    data += run, size -= run;
  }
  return b << 16 | a;
}

/* The one's complement sum of IP, UDP and TCP. */
uint16_t internet_sum(const uint8_t *data, size_t size) {
  uint32_t sum = 0;
  for (size_t i = 0; i + 1 < size; i += 2)
    sum += data[i] << 8 | data[i + 1];
  if (size & 1)
    sum += data[size - 1] << 8;
  while (sum >> 16)
    sum = (sum & 0xffff) + (sum >> 16);
  return ~sum;
}
