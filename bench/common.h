/* What the harnesses share: a checksum, repeatable random numbers and a picture. */
#ifndef COMMON_H
#define COMMON_H
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline uint32_t checksum(const void *data, size_t size) {
  const unsigned char *bytes = (const unsigned char *)data;
  uint64_t sum = size;
  for (size_t at = 0; at < size; at += 8) {
    uint64_t word = 0;
    if (size - at >= 8)
      memcpy(&word, bytes + at, 8);
    else
      memcpy(&word, bytes + at, size - at);
    sum = ((sum << 29 | sum >> 35) ^ word) * 0x9e3779b97f4a7c15u;
  }
  return (uint32_t)(sum >> 32);
}

static inline uint32_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 33);
}

/* Sizes need one round of work. Timing needs more, and the benchmark asks for them. */
#define EACH_ROUND for (int rounds_left = getenv("ROUNDS") ? atoi(getenv("ROUNDS")) : 1; rounds_left > 0; rounds_left--)

static inline double noise(void) { return next_random() / 1073741824.0 - 1; }

/* Gradients, edges and some noise, so that every kind of filter has work. */
static inline unsigned char *picture(int width, int height, int channels) {
  unsigned char *pixels = (unsigned char *)malloc((size_t)width * height * channels), *p = pixels;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int c = 0; c < channels; c++)
        *p++ = (unsigned char)((x / 9 + y / 7) % 3 ? x * (c + 1) + y * 2 + next_random() % 8 : 40 * c);
  return pixels;
}

static inline unsigned char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) {
    perror(path);
    exit(1);
  }
  *size = (size_t)ftell(file);
  rewind(file);
  unsigned char *data = (unsigned char *)malloc(*size);
  if (fread(data, 1, *size, file) != *size)
    exit(1);
  fclose(file);
  return data;
}
#endif
