#include "../../common.h"

void matmul(const double *a, const double *b, double *c, int n, int m, int p);

int main(void) {
  enum { N = 420, M = 450, P = 500 };
  double *a = malloc(N * M * sizeof *a), *b = malloc(M * P * sizeof *b), *c = malloc(N * P * sizeof *c);
  for (int i = 0; i < N * M; i++)
    a[i] = noise();
  for (int i = 0; i < M * P; i++)
    b[i] = noise();
  matmul(a, b, c, N, M, P);
  printf("%08x\n", checksum(c, N * P * sizeof *c));
}
