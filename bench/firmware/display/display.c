/* Drawing on a 128 by 64 monochrome display, whose bytes are columns of eight pixels. */
#include <stdint.h>

enum { WIDTH = 128, HEIGHT = 64 };
enum ink { CLEAR, SET, INVERT };
uint8_t frame[WIDTH * HEIGHT / 8];

/* Three columns of five pixels for each digit, and a minus. */
static const uint16_t font[11] = {0x7e3f, 0x43f2, 0x5ebd, 0x7eb5, 0x7c87, 0x76b7, 0x76bf, 0x7c21, 0x7ebf, 0x7eb7, 0x1084};

static void pixel(int16_t x, int16_t y, enum ink ink) {
  if (x < 0 || x >= WIDTH || y < 0 || y >= HEIGHT)
    return;
  uint8_t *byte = &frame[y / 8 * WIDTH + x], mask = 1 << y % 8;
  *byte = ink == SET ? *byte | mask : ink == CLEAR ? *byte & ~mask : *byte ^ mask;
}

void draw_box(int16_t x, int16_t y, int16_t width, int16_t height, enum ink ink) {
  for (int16_t j = y; j < y + height; j++)
    for (int16_t i = x; i < x + width; i++)
      pixel(i, j, ink);
}

void draw_line(int16_t x, int16_t y, int16_t to_x, int16_t to_y, enum ink ink) {
  int16_t across = to_x > x ? to_x - x : x - to_x, down = to_y > y ? y - to_y : to_y - y, error = across + down;
  for (; pixel(x, y, ink), x != to_x || y != to_y;) {
    int16_t twice = 2 * error;
    if (twice >= down)
      error += down, x += to_x > x ? 1 : -1;
    if (twice <= across)
      error += across, y += to_y > y ? 1 : -1;
  }
}

void draw_circle(int16_t cx, int16_t cy, int16_t x, enum ink ink) {
  for (int16_t y = 0, error = 1 - x; x >= y; y++) {
    for (int quarter = 0; quarter < 4; quarter++) {
      int16_t u = quarter & 1 ? -x : x, v = quarter & 2 ? -y : y;
      pixel(cx + u, cy + v, ink);
      pixel(cx + v, cy + u, ink);
    }
    error += error < 0 ? 2 * y + 3 : 2 * (y - --x) + 3;
  }
}

static void glyph(int16_t x, int16_t y, uint16_t bits, uint8_t scale) {
  for (int column = 0; column < 3; column++)
    for (int row = 0; row < 5; row++, bits >>= 1)
      draw_box(x + column * scale, y + row * scale, scale, scale, bits & 1 ? SET : CLEAR);
}

void draw_number(int16_t right, int16_t y, int16_t value, uint8_t scale) {
  uint16_t rest = value < 0 ? -value : value;
  do
    glyph(right -= 4 * scale, y, font[rest % 10], scale);
  while (rest /= 10);
  if (value < 0)
    glyph(right - 4 * scale, y, font[10], scale);
}

void draw_chart(const int16_t *values, uint8_t n, int16_t x, int16_t y, int16_t height) {
  int16_t low = values[0], high = low + 1, last = 0;
  for (uint8_t i = 1; i < n; i++)
    low = values[i] < low ? values[i] : low, high = values[i] > high ? values[i] : high;
  for (uint8_t i = 0; i < n; i++) {
    int16_t at = y + height - (int32_t)(values[i] - low) * height / (high - low);
    if (i > 0)
      draw_line(x + 3 * i - 3, last, x + 3 * i, at, SET);
    last = at;
  }
}

void scroll_up(uint8_t rows) {
  for (uint16_t i = 0; i < sizeof frame; i++)
    frame[i] = frame[i] >> rows | (i + WIDTH < sizeof frame ? frame[i + WIDTH] << (8 - rows) : 0);
}

/* Packs runs of equal bytes for the bus, and returns the length. */
uint16_t pack_frame(uint8_t *out) {
  uint16_t n = 0;
  for (uint16_t i = 0, run; i < sizeof frame; i += run) {
    for (run = 1; i + run < sizeof frame && run < 255 && frame[i + run] == frame[i];)
      run++;
    out[n++] = run, out[n++] = frame[i];
  }
  return n;
}
