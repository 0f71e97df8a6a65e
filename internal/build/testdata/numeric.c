/* Code whose result changes if a sum is reordered or a dependence is ignored. */
#include <stdio.h>

enum { N = 67 };
static float grid[N][N], wide[N * N];
static int counts[N][N];

float sum(const float *values, int n) {
  float total = 0;
  for (int i = 0; i < n; i++)
    total += values[i];
  return total;
}

double dot(const float *a, const float *b, int n) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += a[i] / 3 - b[n - 1 - i];
  return total;
}

void wavefront(int n) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++) {
      grid[i][j] = (grid[i - 1][j + 1] + grid[i][j - 1] + wide[i * N + j]) / 3;
      counts[j][i] = (counts[j + 1][i - 1] * 3 + counts[j - 1][i] + i) % 1009;
    }
}

void shift(float *to, const float *from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

/* Its callers keep many values in registers across the call. */
__attribute__((noinline)) int leaf(int x) { return x + 1; }

int pressure(int a, int b, int c, int d, int e) {
  for (int i = 0; i < 9; i++) {
    a += leaf(b) % 7, b += leaf(c) % 5, c += leaf(d) % 3, d += leaf(e) % 11;
    switch (a % 6) {
    case 0: e += 3; break;
    case 1: e ^= b; break;
    case 2: e -= c; break;
    case 4: e += d / 2; break;
    default: e++;
    }
  }
  return a + 3 * b + 5 * c + 7 * d + e;
}

int main(int argc, char **argv) {
  int n = N - 1 + argc;
  for (int i = 0; i < n * n; i++)
    wide[i] = (i % 3 ? 1e-3f : 1e4f) * (i % 17 - 7.9f);
  wavefront(n);
  shift(wide + 3, wide, n * 9);
  printf("%a %a %a %d\n", sum(wide, n * n), dot(wide, grid[n - 2], n), grid[n - 1][n / 2], counts[n / 2][n - 1]);
  printf("%d\n", pressure(argc, 2, 3, 4, 5));
}
