/* Loop nests that gain from restructuring, and some that it would break: the calls
 * below pass overlapping arrays and sizes around every tile's edge. */
#include <stdio.h>

enum { N = 70 };
static float a[N * N], b[N * N], c[N * N];
float grid[N][N], other[N][N], total[N][N];
int counts[N][N];

__attribute__((noinline)) void multiply(const float *x, const float *y, float *z, int n) {
  for (int i = 0; i < n; i++) /* multiply */
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += x[i * n + k] * y[k * n + j];
      z[i * n + j] = sum;
    }
}

__attribute__((noinline)) void twins(int n) {
  for (int i = 0; i < n; i++) /* first twin */
    for (int j = 0; j < n; j++)
      other[j][i] = grid[i][j] * 3;
  for (int i = 0; i < n; i++) /* second twin */
    for (int j = 0; j < n; j++)
      total[j][i] += other[i][j] / 7;
}

__attribute__((noinline)) void fixed(void) {
  for (int i = 0; i < N; i++) /* fixed */
    for (int j = 0; j < N; j++) /* jam */
      for (int k = 0; k < N; k++)
        total[i][j] += grid[i][k] * other[k][j];
}

__attribute__((noinline)) void columns(void) {
  for (long j = 0; j < N; j++) /* columns */
    for (long i = 0; i < N; i++)
      counts[i][j] = counts[i][j] * 3 + 1;
}

__attribute__((noinline)) void wavefront(int n) {
  for (int t = 0; t < 3; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        grid[i][j] = (grid[i - 1][j + 1] + grid[i][j - 1] + grid[i + 1][j - 1]) / 3;
}

__attribute__((noinline)) float filter(const float *in, float *out, int n, int taps) {
  float all = 0;
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      if (i - k >= 0)
        sum += in[i - k] * (k + 1);
    all += out[i] = sum / 100;
  }
  return all;
}

__attribute__((noinline)) void mixed(int *chain, int *to, const int *from, int n) {
  for (int i = 0; i < n; i++) { /* mixed */
    chain[i + 1] = chain[i] * from[i] % 1009;
    to[i] = from[i] * 5;
  }
}

__attribute__((noinline)) unsigned add(const unsigned char *bytes, int n) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++) /* add */
    sum += bytes[i] ^ i;
  return sum;
}

__attribute__((noinline)) int words(const unsigned char *text, int n) {
  int state = 0, found = 0, i = 0;
  while (1) { /* words */
    if (i == n)
      return found;
    switch (state) {
    case 0: state = text[i] > 100 ? 1 : 0; break;
    case 1: if (text[i] < 50) state = 2, found += i; break;
    default: found ^= text[i], state = 0;
    }
    i++;
  }
}

static unsigned hash(const void *data, int bytes) {
  unsigned h = 0;
  for (int i = 0; i < bytes; i++)
    h = h * 31 + ((const unsigned char *)data)[i];
  return h;
}

int main(int argc, char **argv) {
  static const int sizes[] = {0, 1, 3, 15, 16, 17, 33, 64, 65};
  for (int s = 0; s < 9; s++) {
    int n = sizes[s] + argc - 1;
    for (int i = 0; i < N * N; i++) {
      a[i] = grid[i / N][i % N] = (i % 3 ? 1e-3f : 0.9f) * (i % 17 - 7.9f);
      b[i] = 0.01f * (i % 13 - 6), counts[i / N][i % N] = i % 11;
    }
    multiply(a, b, c, n), multiply(a, b, a + 1, n), multiply(b, c, c, n);
    twins(n), fixed(), columns(), wavefront(n);
    mixed(counts[0], counts[2], counts[4], n);
    float apart = filter(a, c, n * 9, s), overlapping = filter(b, b + 2, n * 9, s);
    printf("%a %a %x %x %x %x %x ", apart, overlapping, hash(a, sizeof a), hash(c, sizeof c), hash(grid, sizeof grid), hash(total, sizeof total), hash(counts, sizeof counts));
    printf("%u %d\n", add((unsigned char *)a, n * 7), words((unsigned char *)a, n * 7));
  }
}
