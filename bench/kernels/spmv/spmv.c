/* The power method on a sparse matrix in compressed rows. */
#include "../../common.h"

struct matrix { int rows, *first, *column; float *value; };

static void multiply(const struct matrix *m, const float *x, float *y) {
  for (int row = 0; row < m->rows; row++) {
    y[row] = 0;
    for (int k = m->first[row]; k < m->first[row + 1]; k++)
      y[row] += m->value[k] * x[m->column[k]];
  }
}

int main(int argc, char **argv) {
  struct matrix m = {argc > 1 ? atoi(argv[1]) : 3000};
  m.first = calloc(m.rows + 1, sizeof *m.first);
  m.column = malloc(m.rows * 24 * sizeof *m.column);
  m.value = malloc(m.rows * 24 * sizeof *m.value);
  float *x = malloc(m.rows * sizeof *x), *y = malloc(m.rows * sizeof *y);
  for (int row = 0; row < m.rows; row++) {
    m.first[row + 1] = m.first[row] + 8 + next_random() % 16;
    for (int k = m.first[row]; k < m.first[row + 1]; k++) {
      m.column[k] = next_random() % m.rows;
      m.value[k] = noise();
    }
    x[row] = noise();
  }
  for (int step = 0; step < 150; step++) {
    multiply(&m, x, y);
    float largest = 0;
    for (int row = 0; row < m.rows; row++)
      if (y[row] > largest)
        largest = y[row];
    for (int row = 0; row < m.rows; row++)
      x[row] = y[row] / largest;
  }
  printf("%08x\n", checksum(x, m.rows * sizeof *x));
}
