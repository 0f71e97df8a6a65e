/* A motor's control loop in fixed point: filters, a rotating frame, two PID controllers and a ramp. */
#include <stdint.h>

struct biquad { int16_t b[3], a[2], x[2], y[2]; };
struct pid { int16_t p, i, d, last, limit; int32_t sum; };

static struct biquad stages[2][2] = {
    {{{1105, 2210, 1105}, {18727, -6763}}, {{1277, 2554, 1277}, {21642, -10367}}},
    {{{1105, 2210, 1105}, {18727, -6763}}, {{1277, 2554, 1277}, {21642, -10367}}}};
static struct pid flux = {9000, 600, 200, 0, 12000}, torque = {11000, 800, 300, 0, 14000};
static int16_t history[16], window[5], wanted;
static uint8_t newest, state;
static const int16_t taps[16] = {-90, -150, -120, 310, 1450, 3250, 5200, 6534, 6534, 5200, 3250, 1450, 310, -120, -150, -90};
static const int16_t angles[12] = {8192, 4836, 2555, 1297, 651, 326, 163, 81, 41, 20, 10, 5};

static int16_t clamp(int32_t x, int16_t limit) { return x > limit ? limit : x < -limit ? -limit : x; }

static int16_t low_pass(struct biquad *f, int16_t x) {
  for (int i = 0; i < 2; i++, f++) {
    int32_t sum = (int32_t)f->b[0] * x;
    for (int j = 0; j < 2; j++)
      sum += (int32_t)f->b[j + 1] * f->x[j] + (int32_t)f->a[j] * f->y[j];
    f->x[1] = f->x[0], f->x[0] = x, f->y[1] = f->y[0];
    x = f->y[0] = clamp(sum >> 14, 8000);
  }
  return x;
}

static int16_t smooth(int16_t x) {
  int32_t sum = 0;
  history[newest = (newest + 1) & 15] = x;
  for (int i = 0; i < 16; i++)
    sum += (int32_t)taps[i] * history[(newest - i) & 15];
  return sum >> 15;
}

static int16_t median(int16_t x) {
  int16_t sorted[5];
  for (int i = 0; i < 5; i++) {
    int j = i;
    for (window[i] = i < 4 ? window[i + 1] : x; j > 0 && sorted[j - 1] > window[i]; j--)
      sorted[j] = sorted[j - 1];
    sorted[j] = window[i];
  }
  return sorted[2];
}

/* CORDIC. A whole turn is 65,536. */
static void rotate(int16_t *x, int16_t *y, int16_t angle) {
  int16_t u = (int32_t)*x * 19898 >> 15, v = (int32_t)*y * 19898 >> 15;
  if (angle > 16384 || angle < -16384)
    u = -u, v = -v, angle = (uint16_t)angle ^ 0x8000u;
  for (int i = 0; i < 12; i++) {
    int16_t du = v >> i, dv = u >> i;
    if (angle >= 0)
      u -= du, v += dv, angle -= angles[i];
    else
      u += du, v -= dv, angle += angles[i];
  }
  *x = u, *y = v;
}

static int16_t regulate(struct pid *c, int16_t error) {
  int32_t sum = c->sum + (int32_t)c->i * error, out = ((int32_t)c->p * error + sum + (int32_t)c->d * (error - c->last)) >> 13;
  if (c->last = error, out == clamp(out, c->limit))
    c->sum = sum;
  return clamp(out, c->limit);
}

static uint16_t root(uint32_t n) {
  uint16_t r = 0;
  for (uint16_t bit = 0x8000; bit; bit >>= 1)
    if ((uint32_t)(r | bit) * (r | bit) <= n)
      r |= bit;
  return r;
}

/* One period of the PWM. Returns the state: 0 idle, 1 ramping, 2 steady, 3 tripped. */
uint8_t control_step(int16_t a, int16_t b, int16_t angle, int16_t speed, int16_t target, uint16_t duty[3]) {
  int16_t d = low_pass(stages[0], a), q = ((int32_t)d + 2 * low_pass(stages[1], b)) * 18919 >> 15;
  rotate(&d, &q, -(uint16_t)angle);
  uint16_t current = root((int32_t)d * d + (int32_t)q * q);
  if (current > (state == 3 ? 1500 : 3200))
    state = 3, wanted = 0;
  else
    wanted += clamp(target - wanted, 40), state = wanted != target ? 1 : target ? 2 : 0;
  d = regulate(&flux, -d);
  q = regulate(&torque, wanted - smooth(median(speed)) - q);
  rotate(&d, &q, angle);
  int16_t skew = (int32_t)q * 28378 >> 15, phases[3] = {d, skew - d / 2, -skew - d / 2}, low = d, high = d;
  for (int i = 1; i < 3; i++)
    low = phases[i] < low ? phases[i] : low, high = phases[i] > high ? phases[i] : high;
  for (int i = 0; i < 3; i++)
    duty[i] = state == 3 ? 0 : 512 + clamp(((int32_t)phases[i] - (low + high) / 2) >> 5, 500);
  return state;
}
