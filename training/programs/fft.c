// Finds the strongest tone in noisy frames with a radix-2 Fourier transform.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define BITS 9
#define SIZE (1 << BITS)

static float re[SIZE], im[SIZE], cosine[SIZE], sine[SIZE], power[SIZE / 2];
static unsigned noise = 77;

static void make_tables(void) {
  for (int i = 0; i < SIZE; i++) {
    cosine[i] = (float)cos(6.283185307179586 * i / SIZE);
    sine[i] = (float)sin(6.283185307179586 * i / SIZE);
  }
}

void synthesise(int tone) {
  for (int i = 0; i < SIZE; i++) {
    noise = noise * 69069u + 1;
    re[i] = sine[i * tone % SIZE] + (noise >> 24) / 256.0f - 0.5f;
    im[i] = 0;
  }
}

void taper(float *restrict v) {
  for (int i = 0; i < SIZE; i++) v[i] *= 0.5f - 0.5f * cosine[i];
}

static unsigned reversed(unsigned v) {
  unsigned r = 0;
  for (int b = 0; b < BITS; b++, v >>= 1) r = r << 1 | (v & 1);
  return r;
}

void permute(float *v) {
  for (unsigned i = 0; i < SIZE; i++) {
    unsigned j = reversed(i);
    if (j <= i) continue;
    float t = v[i];
    v[i] = v[j];
    v[j] = t;
  }
}

void butterflies(float *restrict x, float *restrict y) {
  for (int half = 1; half < SIZE; half *= 2) {
    int stride = SIZE / (2 * half);
    for (int base = 0; base < SIZE; base += 2 * half)
      for (int k = 0; k < half; k++) {
        int p = base + k, q = p + half;
        float c = cosine[k * stride], s = sine[k * stride];
        float u = c * x[q] + s * y[q], v = c * y[q] - s * x[q];
        x[q] = x[p] - u;
        y[q] = y[p] - v;
        x[p] += u;
        y[p] += v;
      }
  }
}

int strongest(void) {
  int best = 1;
  for (int i = 0; i < SIZE / 2; i++) power[i] = 0.25f * power[i] + re[i] * re[i] + im[i] * im[i];
  for (int i = 2; i < SIZE / 2; i++)
    if (power[i] > power[best]) best = i;
  return best;
}

int main(int argc, char **argv) {
  int frames = 80 * (argc > 1 ? atoi(argv[1]) : 1), peak = 3;
  long sum = 0;
  make_tables();
  for (int f = 0; f < frames; f++) {
    synthesise(5 + (peak * 7 + f) % 240);
    taper(re);
    permute(re);
    butterflies(re, im);
    peak = strongest();
    sum += peak;
  }
  printf("peaks %ld\nmagnitude %.1f\n", sum, sqrt(power[peak]));
  return 0;
}
