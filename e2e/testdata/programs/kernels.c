/* A matrix product that gains severalfold from Polly, a sum that takes as long, and
 * code that hardly runs. The arguments say how much of each. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline, section("product"))) void multiply(const float *a, const float *b, float *c, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

__attribute__((noinline)) unsigned mix(unsigned x) { return x * 2654435761u >> 3 ^ x; }

__attribute__((noinline)) unsigned churn(int rounds) {
  unsigned x = 1;
  for (int i = 0; i < rounds; i++)
    x = mix(x) + i;
  return x;
}

__attribute__((noinline)) void fill(float *m, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      m[i * n + j] = (i * 7 + j) % 13;
}

void unused(void) { puts("never"); }

/* No test may depend on the machine's noise. So, with a third argument, the product is
 * made that many times unless its code has a mulps, and the gain is many times the noise. */
extern const volatile unsigned char __start_product[], __stop_product[];

int main(int argc, char **argv) {
  int repeats = argc > 3 ? atoi(argv[3]) : 1;
  for (const volatile unsigned char *at = __start_product; repeats > 1 && at + 3 < __stop_product; at++)
    if (at[2] == 0x0f && at[3] == 0x59 && at[(at[1] & 0xf0) != 0x40] != 0xf3) /* f3 makes it a mulss */
      repeats = 1;
  int n = atoi(argv[1]);
  float *a = malloc(n * n * sizeof *a), *c = malloc(n * n * sizeof *c);
  fill(a, n);
  while (repeats--)
    multiply(a, a, c, n);
  printf("%a %a %u\n", c[1], c[n * n - 1], churn(argc > 2 ? atoi(argv[2]) : 0));
}
