/* Prices American put options on a Cox-Ross-Rubinstein tree. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double american_put(double spot, double strike, double rate, double volatility, double years, int steps) {
  double dt = years / steps, up = exp(volatility * sqrt(dt)), discount = exp(-rate * dt);
  double p = (1 / discount - 1 / up) / (up - 1 / up);
  double *price = malloc((steps + 1) * sizeof *price), *value = malloc((steps + 1) * sizeof *value);
  for (int i = 0; i <= steps; i++) {
    price[i] = spot * pow(up, 2 * i - steps);
    value[i] = strike > price[i] ? strike - price[i] : 0;
  }
  for (int step = steps - 1; step >= 0; step--)
    for (int i = 0; i <= step; i++) {
      price[i] *= up;
      double hold = discount * (p * value[i + 1] + (1 - p) * value[i]), exercise = strike - price[i];
      value[i] = exercise > hold ? exercise : hold;
    }
  double result = value[0];
  free(price);
  free(value);
  return result;
}

int main(int argc, char **argv) {
  int steps = argc > 1 ? atoi(argv[1]) : 1000;
  for (int strike = 80; strike <= 120; strike++)
    for (int quarters = 1; quarters <= 6; quarters++)
      printf("%d %d %.12f\n", strike, quarters, american_put(100, strike, 0.03, 0.25, quarters / 4.0, steps));
}
