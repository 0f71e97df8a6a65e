/* Heat spreading over a plate whose upper edge is held hot. */
#include <stdio.h>
#include <stdlib.h>

#define N 600

static double plate[N][N], next[N][N];

static void step(double rate) {
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      next[i][j] = plate[i][j] + rate * (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1] - 4 * plate[i][j]);
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      plate[i][j] = next[i][j];
}

int main(int argc, char **argv) {
  int steps = argc > 1 ? atoi(argv[1]) : 200;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      plate[i][j] = i == 0 ? 100 : 20 + (i * 7 + j * 3) % 5;
  for (int t = 0; t < steps; t++)
    step(0.2);
  for (int i = 0; i < N; i += 20) {
    double sum = 0;
    for (int j = 0; j < N; j++)
      sum += plate[i][j];
    printf("%.17g\n", sum / N);
  }
}
