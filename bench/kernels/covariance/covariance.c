/* The covariance matrix of a table with a row for each observation. */
#include <stdio.h>

#define ROWS 1000
#define COLUMNS 400

static double data[ROWS][COLUMNS], mean[COLUMNS], covariance[COLUMNS][COLUMNS];

static void compute(void) {
  for (int j = 0; j < COLUMNS; j++) {
    for (int i = 0; i < ROWS; i++)
      mean[j] += data[i][j];
    mean[j] /= ROWS;
  }
  for (int a = 0; a < COLUMNS; a++)
    for (int b = a; b < COLUMNS; b++) {
      double sum = 0;
      for (int i = 0; i < ROWS; i++)
        sum += (data[i][a] - mean[a]) * (data[i][b] - mean[b]);
      covariance[a][b] = covariance[b][a] = sum / (ROWS - 1);
    }
}

int main(void) {
  unsigned seed = 1;
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) {
      seed = seed * 1103515245 + 12345;
      data[i][j] = (seed >> 16) / 65536.0 + i % 10 * j * 0.01;
    }
  compute();
  for (int a = 0; a < COLUMNS; a++) {
    double sum = 0;
    for (int b = 0; b < COLUMNS; b++)
      sum += covariance[a][b];
    printf("%.17g\n", sum);
  }
}
