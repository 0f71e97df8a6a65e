/* Prices a book of European options with the formula of Black and Scholes. */
#include "../../common.h"
#include <math.h>

struct option { float spot, strike, rate, volatility, years; int put; };

static float normal(float x) {
  float a = fabsf(x), k = 1 / (1 + 0.2316419f * a);
  float series = k * (0.319381530f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * a * a) * series;
  return x < 0 ? tail : 1 - tail;
}

static float price(const struct option *o) {
  float spread = o->volatility * sqrtf(o->years);
  float d1 = (logf(o->spot / o->strike) + (o->rate + 0.5f * o->volatility * o->volatility) * o->years) / spread, d2 = d1 - spread;
  float present = o->strike * expf(-o->rate * o->years);
  return o->put ? present * normal(-d2) - o->spot * normal(-d1) : o->spot * normal(d1) - present * normal(d2);
}

int main(int argc, char **argv) {
  int count = argc > 1 ? atoi(argv[1]) : 2000, days = 100;
  struct option *book = malloc(count * sizeof *book);
  float *totals = calloc(count, sizeof *totals);
  for (int i = 0; i < count; i++) {
    book[i].spot = 100 + 30 * noise();
    book[i].strike = 100 + 30 * noise();
    book[i].rate = 0.04 + 0.02 * noise();
    book[i].volatility = 0.3 + 0.2 * noise();
    book[i].years = 1.5 + noise();
    book[i].put = next_random() % 2;
  }
  for (int day = 0; day < days; day++)
    for (int i = 0; i < count; i++) {
      totals[i] += price(&book[i]);
      book[i].years -= 1 / 365.0f;
    }
  for (int i = 0; i < count; i++)
    printf("%.4f\n", totals[i] / days);
}
