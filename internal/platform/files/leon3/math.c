/* Arithmetic on LEON3: what the code generator calls for 64 bits, and a little of math.h, right to about 14 digits. */
#include "libc.h"
#pragma clang attribute push(__attribute__((weak)), apply_to = function)

#define HIGH(n) ((uint32_t)((n) >> 32))
#define JOIN(high, low) ((uint64_t)(high) << 32 | (uint32_t)(low))
uint64_t __ashldi3(uint64_t n, int by) { return by >= 32 ? JOIN((uint32_t)n << (by - 32), 0) : by ? JOIN(HIGH(n) << by | (uint32_t)n >> (32 - by), (uint32_t)n << by) : n; }
uint64_t __lshrdi3(uint64_t n, int by) { return by >= 32 ? HIGH(n) >> (by - 32) : by ? JOIN(HIGH(n) >> by, HIGH(n) << (32 - by) | (uint32_t)n >> by) : n; }
int64_t __ashrdi3(int64_t n, int by) { return n < 0 ? ~__lshrdi3(~n, by) : __lshrdi3(n, by); }

uint64_t __udivdi3(uint64_t n, uint64_t by) {
  if (HIGH(n | by) == 0 || by == 0)
    return (uint32_t)n / (uint32_t)by;
  uint64_t quotient = 0, bit = 1;
  for (; by < n && (int64_t)by > 0; by <<= 1)
    bit <<= 1;
  for (; bit; bit >>= 1, by >>= 1)
    if (n >= by)
      n -= by, quotient |= bit;
  return quotient;
}

#define SIZE(n) ((n) < 0 ? -(uint64_t)(n) : (uint64_t)(n))
uint64_t __umoddi3(uint64_t n, uint64_t by) { return n - __udivdi3(n, by) * by; }
int64_t __divdi3(int64_t n, int64_t by) { return (n ^ by) < 0 ? -__udivdi3(SIZE(n), SIZE(by)) : __udivdi3(SIZE(n), SIZE(by)); }
int64_t __moddi3(int64_t n, int64_t by) { return n - (uint64_t)__divdi3(n, by) * by; }

double __floatundidf(uint64_t n) { return HIGH(n) * 0x1p32 + (uint32_t)n; }
double __floatdidf(int64_t n) { return (int32_t)HIGH(n) * 0x1p32 + (uint32_t)n; }
/* A sticky bit keeps the second rounding right. */
float __floatundisf(uint64_t n) { return __floatundidf(n >> 53 && n & 2047 ? (n & ~2047ull) | 2048 : n); }
float __floatdisf(int64_t n) { return n < 0 ? -__floatundisf(SIZE(n)) : __floatundisf(n); }
uint64_t __fixunsdfdi(double x) {
  uint32_t high = x * 0x1p-32;
  return JOIN(high, x - high * 0x1p32);
}
int64_t __fixdfdi(double x) { return x < 0 ? -__fixunsdfdi(-x) : __fixunsdfdi(x); }
uint64_t __fixunssfdi(float x) { return __fixunsdfdi(x); }
int64_t __fixsfdi(float x) { return __fixdfdi(x); }

double fabs(double x) { return __builtin_fabs(x); }
double sqrt(double x) { return __builtin_sqrt(x); }
double floor(double x) { return fabs(x) < 0x1p52 ? (int64_t)x - (x < (int64_t)x) : x; }
double ceil(double x) { return -floor(-x); }

/* The series of the sine, from its first term x, or of the cosine. */
double passtune_wave(double x, int n) {
  x -= 2 * M_PI * floor(x / (2 * M_PI) + 0.5);
  double term = n ? x : 1, sum = term;
  for (; n < 30; n += 2)
    sum += term *= -x * x / ((n + 1) * (n + 2));
  return sum;
}
double sin(double x) { return passtune_wave(x, 1); }
double cos(double x) { return passtune_wave(x, 0); }

#define LN2 0.69314718055994530942
double exp(double x) {
  if (!(fabs(x) < 750))
    return x < 0 ? 0 : x + INFINITY;
  int twos = x / LN2;
  double term = 1, sum = 1;
  for (int n = 1; n < 20; n++)
    sum += term *= (x - twos * LN2) / n;
  for (; twos; twos += twos < 0 ? 1 : -1)
    sum *= twos < 0 ? 0.5 : 2;
  return sum;
}

double log(double x) {
  if (!(x > 0 && x < INFINITY))
    return x == 0 ? -INFINITY : sqrt(x);
  int twos = 0;
  for (; x > 1.5; twos++)
    x /= 2;
  for (; x < 0.75; twos--)
    x *= 2;
  double z = (x - 1) / (x + 1), term = z, sum = 0;
  for (int n = 1; n < 26; n += 2, term *= z * z)
    sum += term / n;
  return 2 * sum + twos * LN2;
}

double pow(double x, double y) {
  if (y != floor(y) || fabs(y) > 0x1p62)
    return exp(y * log(x));
  double product = 1;
  for (uint64_t n = fabs(y); n; n >>= 1, x *= x)
    product *= n & 1 ? x : 1;
  return y < 0 ? 1 / product : product;
}

/* LLVM turns powers of two into these. */
double exp2(double x) { return pow(2, x); }
double ldexp(double x, int n) { return x * pow(2, n / 2) * pow(2, n - n / 2); }
float ldexpf(float x, int n) { return ldexp(x, n); }

#define SINGLE(name) float name##f(float x) { return name(x); }
SINGLE(sqrt) SINGLE(fabs) SINGLE(floor) SINGLE(ceil) SINGLE(sin) SINGLE(cos) SINGLE(exp) SINGLE(log) SINGLE(exp2)
float powf(float x, float y) { return pow(x, y); }
#pragma clang attribute pop
