#include "../board.h"
void draw_box(int16_t, int16_t, int16_t, int16_t, unsigned), draw_line(int16_t, int16_t, int16_t, int16_t, unsigned);
void draw_circle(int16_t, int16_t, int16_t, unsigned), draw_number(int16_t, int16_t, int16_t, uint8_t);
void draw_chart(const int16_t *, uint8_t, int16_t, int16_t, int16_t), scroll_up(uint8_t);
uint16_t pack_frame(uint8_t *);

int main(void) {
  static uint8_t packed[2048];
  for (int screen = 0; screen < 6; screen++) {
    int16_t values[24];
    for (int i = 0; i < 24; i++)
      values[i] = (int16_t)(noise() & 2047) - 1024;
    draw_box(-3, 20, 80, 30, screen % 3);
    draw_chart(values, 24, 2, 22, 26);
    draw_circle(104, 40, 14 + 3 * screen, 1);
    draw_line(104, 40, 104 + values[0] / 32, 40 + values[1] / 32, 2);
    draw_number(60, 2, values[2], 2), draw_number(126, 2, values[3], 1);
    scroll_up(1 + screen);
    note_bytes(packed, pack_frame(packed));
    show();
  }
}
