/* All the time goes here, in a loop whose speed depends on its address. */
#include "../common.h"
#include "../kernels/convolve/convolve.c"

long rarely(const int *values, int count, int wanted);

int main(int argc, char **argv) {
  enum { WIDTH = 640, HEIGHT = 480 };
  static const int16_t blur[25] = {1, 4, 6, 4, 1, 4, 16, 24, 16, 4, 6, 24, 36, 24, 6, 4, 16, 24, 16, 4, 1, 4, 6, 4, 1};
  uint8_t *image = picture(WIDTH, HEIGHT, 1), *other = calloc(WIDTH, HEIGHT);
  convolve(image, other, WIDTH, HEIGHT, blur, 4 + argc);
  convolve(other, image, WIDTH, HEIGHT, blur, 4 + argc);
  printf("%08x %ld\n", checksum(image, WIDTH * HEIGHT), rarely(NULL, argc - 1, 7));
}
