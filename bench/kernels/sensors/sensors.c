#include <stdint.h>

/* A second-order filter section in Q14. */
struct biquad {
  int16_t b0, b1, b2, a1, a2;
  int16_t x1, x2, y1, y2;
};

static int16_t saturate(int32_t value) { return value > INT16_MAX ? INT16_MAX : value < INT16_MIN ? INT16_MIN : value; }

void filter(struct biquad *sections, int count, int16_t *samples, int length) {
  for (int i = 0; i < length; i++) {
    int16_t x = samples[i];
    for (int k = 0; k < count; k++) {
      struct biquad *s = &sections[k];
      int16_t y = saturate((s->b0 * x + s->b1 * s->x1 + s->b2 * s->x2 - s->a1 * s->y1 - s->a2 * s->y2) >> 14);
      s->x2 = s->x1, s->x1 = x;
      s->y2 = s->y1, s->y1 = y;
      x = y;
    }
    samples[i] = x;
  }
}

/* Removes spikes: each output is the median of five inputs. */
void despike(const int16_t *in, int16_t *out, int length) {
  for (int i = 0; i + 5 <= length; i++) {
    int16_t window[5];
    for (int k = 0; k < 5; k++)
      window[k] = in[i + k];
    for (int pass = 0; pass < 4; pass++)
      for (int k = 0; k < 4 - pass; k++)
        if (window[k] > window[k + 1]) {
          int16_t larger = window[k];
          window[k] = window[k + 1];
          window[k + 1] = larger;
        }
    out[i] = window[2];
  }
}
