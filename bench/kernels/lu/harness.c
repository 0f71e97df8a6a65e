#include "../../common.h"

void lu_decompose(int n, double a[n][n]);

int main(void) {
  enum { N = 600 };
  static double a[N][N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = noise() + (i == j ? N : 0);
  lu_decompose(N, a);
  printf("%08x\n", checksum(a, sizeof a));
}
