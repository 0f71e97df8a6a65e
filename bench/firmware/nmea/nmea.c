/* Reads a GPS receiver's sentences a byte at a time, and logs each fix as a line of text. */
#include <stdint.h>
#include <string.h>

struct fix { int32_t seconds, latitude, longitude, altitude, speed; uint8_t satellites, valid; };
static struct fix fix, pending;
static char field[16];
static uint8_t state, length, number, kind, sum, given;
enum { WAITING, FIELDS, FIRST_DIGIT, SECOND_DIGIT };
enum { OTHER, GGA, RMC };

static int hex(char c) { return c >= '0' && c <= '9' ? c - '0' : c >= 'A' && c <= 'F' ? c - 'A' + 10 : -1; }

static int32_t decimal(const char *text, int places) {
  int32_t value = 0;
  int negative = *text == '-';
  for (text += negative; *text >= '0' && *text <= '9'; text++)
    value = 10 * value + *text - '0';
  for (text += *text == '.'; places > 0; places--)
    value = 10 * value + (*text >= '0' && *text <= '9' ? *text++ - '0' : 0);
  return negative ? -value : value;
}

/* From degrees and minutes to millionths of a degree. */
static int32_t angle(const char *text) {
  int32_t value = decimal(text, 4);
  return value / 1000000 * 1000000 + value % 1000000 * 5 / 3;
}

static void end_field(void) {
  field[length] = 0, length = 0;
  if (number == 0) {
    kind = strcmp(field + 2, "GGA") == 0 ? GGA : strcmp(field + 2, "RMC") == 0 ? RMC : OTHER;
    return;
  }
  switch (kind == OTHER || !*field ? 0 : kind == GGA || number == 1 ? number : number == 2 ? 20 : number == 7 ? 21 : number < 7 ? number - 1 : 0) {
  case 1: {
    int32_t time = decimal(field, 0);
    pending.seconds = time / 10000 * 3600 + time / 100 % 100 * 60 + time % 100;
    break;
  }
  case 2: pending.latitude = angle(field); break;
  case 3: pending.latitude *= *field == 'S' ? -1 : 1; break;
  case 4: pending.longitude = angle(field); break;
  case 5: pending.longitude *= *field == 'W' ? -1 : 1; break;
  case 6: pending.valid = *field != '0'; break;
  case 7: pending.satellites = decimal(field, 0); break;
  case 9: pending.altitude = decimal(field, 1); break;
  case 20: pending.valid = *field == 'A'; break;
  case 21: pending.speed = decimal(field, 2) * 463 / 900; break;
  }
}

/* Returns whether a fix is complete. */
int nmea_byte(char c) {
  if (c == '$') {
    state = FIELDS, length = number = sum = 0, pending = fix;
    memset(field, 0, sizeof field);
  } else if (state == FIELDS && (c == ',' || c == '*')) {
    end_field(), number++;
    if (c == '*')
      state = FIRST_DIGIT;
    else
      sum ^= c;
  } else if (state == FIELDS) {
    if (sum ^= c, length + 1u < sizeof field && c >= ' ')
      field[length++] = c;
    else
      state = WAITING;
  } else if (state == FIRST_DIGIT) {
    given = (unsigned)hex(c) << 4, state = hex(c) < 0 ? WAITING : SECOND_DIGIT;
  } else if (state == SECOND_DIGIT) {
    if (state = WAITING, (given | hex(c)) == sum && kind != OTHER)
      return fix = pending, fix.valid;
  }
  return 0;
}

static char *print(char *at, int32_t value, int places, int least, char after) {
  char digits[12];
  int n = 0;
  if (value < 0)
    *at++ = '-', value = -value;
  for (; value || n < places + least; value /= 10)
    digits[n++] = '0' + value % 10;
  while (n--) {
    *at++ = digits[n];
    if (n == places && n)
      *at++ = '.';
  }
  return *at = after, at + 1;
}

uint8_t nmea_log(char *line) {
  char *at = print(print(print(line, fix.seconds / 3600, 0, 2, ':'), fix.seconds / 60 % 60, 0, 2, ':'), fix.seconds % 60, 0, 2, ' ');
  at = print(print(at, fix.latitude, 6, 1, ' '), fix.longitude, 6, 1, ' ');
  return print(print(print(at, fix.altitude, 1, 1, ' '), fix.speed, 2, 1, ' '), fix.satellites, 0, 1, '\n') - line;
}
