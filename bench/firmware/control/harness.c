#include "../board.h"
uint8_t control_step(int16_t, int16_t, int16_t, int16_t, int16_t, uint16_t[3]);

int main(void) {
  for (uint16_t step = 1; step <= 300; step++) {
    uint16_t duty[3];
    int16_t a = (int16_t)(noise() & 4095) - 2048 + (step / 16 == 9 ? 3000 : 0), b = (int16_t)(noise() & 2047) - 1024;
    note(control_step(a, b, step * 701u, noise() & 1023, step < 250 ? 1600 : 0, duty));
    note(duty[0]), note(duty[1]), note(duty[2]);
    if (step % 100 == 0)
      show();
  }
}
