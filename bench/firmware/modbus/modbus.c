/* A Modbus RTU server: bytes from a UART's ring, frames with a CRC, coils and registers. */
#include <stdint.h>

enum { ADDRESS = 17, COILS = 128, REGISTERS = 64, ROOM = 128 };
enum { BAD_FUNCTION = 1, BAD_ADDRESS, BAD_VALUE };

static struct { uint8_t bytes[ROOM], head, tail; } ring;
static struct { uint16_t frames, corrupt, refused, overruns; } counters;
static uint8_t coils[COILS / 8];
static uint16_t registers[REGISTERS];

uint16_t modbus_crc(const uint8_t *bytes, uint8_t n) {
  uint16_t crc = 0xffff;
  while (n--) {
    crc ^= *bytes++;
    for (int bit = 0; bit < 8; bit++)
      crc = crc & 1 ? crc >> 1 ^ 0xa001 : crc >> 1;
  }
  return crc;
}

void modbus_receive(uint8_t byte) {
  uint8_t next = (ring.head + 1) % ROOM;
  if (next == ring.tail)
    counters.overruns++;
  else
    ring.bytes[ring.head] = byte, ring.head = next;
}

static uint16_t get(const uint8_t *at) { return (uint16_t)at[0] << 8 | at[1]; }
static uint8_t *put(uint8_t *at, uint16_t value) { return at[0] = value >> 8, at[1] = value, at + 2; }
static int bit_of(const uint8_t *bits, uint16_t n) { return bits[n / 8] >> n % 8 & 1; }

static void set_bit(uint8_t *bits, uint16_t n, int on) {
  if (on)
    bits[n / 8] |= 1 << n % 8;
  else
    bits[n / 8] &= ~(1 << n % 8);
}

static int check(uint16_t first, uint16_t count, uint16_t most, uint16_t limit) {
  if (count == 0 || count > most)
    return BAD_VALUE;
  return first >= limit || count > limit - first ? BAD_ADDRESS : 0;
}

/* Returns the reply's length, or minus an exception. */
static int serve(const uint8_t *in, uint8_t length, uint8_t *out) {
  uint16_t first = get(in + 2), count = get(in + 4);
  uint8_t *end = out + 3;
  int error;
  switch (in[1]) {
  case 1:
  case 2:
    if ((error = check(first, count, 96, COILS)))
      return -error;
    out[2] = (count + 7) / 8;
    for (uint16_t i = 0; i < 8u * out[2]; i++)
      set_bit(end, i, i < count && bit_of(coils, first + i));
    return 3 + out[2];
  case 3:
  case 4:
    if ((error = check(first, count, 32, REGISTERS)))
      return -error;
    out[2] = 2 * count;
    for (uint16_t i = 0; i < count; i++)
      end = put(end, registers[first + i]);
    return end - out;
  case 5:
    if ((error = check(first, count == 0 || count == 0xff00, 1, COILS)))
      return -error;
    set_bit(coils, first, count != 0);
    break;
  case 6:
    if (first >= REGISTERS)
      return -BAD_ADDRESS;
    registers[first] = count;
    break;
  case 8:
    count = first == 11 ? counters.frames : first == 12 ? counters.corrupt : first == 13 ? counters.refused : counters.overruns;
    break;
  case 15:
    if ((error = check(first, length >= 7 + (count + 7) / 8 ? count : 0, 96, COILS)))
      return -error;
    for (uint16_t i = 0; i < count; i++)
      set_bit(coils, first + i, bit_of(in + 7, i));
    break;
  case 16:
    if ((error = check(first, length >= 7 + 2 * count ? count : 0, 32, REGISTERS)))
      return -error;
    for (uint16_t i = 0; i < count; i++)
      registers[first + i] = get(in + 7 + 2 * i);
    break;
  default:
    return -BAD_FUNCTION;
  }
  return put(put(out + 2, first), count) - out;
}

/* To be called when the line has gone quiet. Returns the length of the reply, if there is one. */
uint8_t modbus_poll(uint8_t *out) {
  uint8_t in[ROOM], length = 0;
  for (; ring.tail != ring.head; ring.tail = (ring.tail + 1) % ROOM)
    in[length++] = ring.bytes[ring.tail];
  if (length < 8 || modbus_crc(in, length) != 0)
    return counters.corrupt++, 0;
  if (counters.frames++, in[0] != ADDRESS && in[0] != 0)
    return 0;
  int n = serve(in, length - 2, out);
  out[0] = ADDRESS, out[1] = in[1];
  if (n < 0)
    counters.refused++, out[1] |= 0x80, out[2] = -n, n = 3;
  uint16_t crc = modbus_crc(out, n);
  out[n] = crc, out[n + 1] = crc >> 8;
  return in[0] ? n + 2 : 0;
}
