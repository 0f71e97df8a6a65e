#include "../harness.h"
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { WIDTH = 160, HEIGHT = 120 };

static void decode(const char *path) {
  int width = 0, height = 0, channels = 0;
  printf("%s %d", path, stbi_info(path, &width, &height, &channels));
  EACH_ROUND for (int wanted = 1; wanted <= 4; wanted++) {
    if (rounds_left > 1 && strstr(path, ".hdr")) /* that would time the C library's pow */
      break;
    stbi_set_flip_vertically_on_load(wanted == 2);
    unsigned char *pixels = stbi_load(path, &width, &height, &channels, wanted);
    printf(" %08x", pixels ? checksum(pixels, (size_t)width * height * wanted) : checksum(stbi_failure_reason(), 4));
    stbi_image_free(pixels);
  }
  size_t size;
  unsigned char *file = read_file(path, &size);
  unsigned short *deep = stbi_load_16_from_memory(file, (int)size, &width, &height, &channels, 3);
  float *linear = stbi_loadf_from_memory(file, (int)size, &width, &height, &channels, 3);
  if (deep && linear)
    printf(" %08x %08x", checksum(deep, (size_t)width * height * 6), checksum(linear, (size_t)width * height * 12));
  puts("");
}

int main(void) {
  unsigned char *rgba = picture(WIDTH, HEIGHT, 4), *rgb = picture(WIDTH, HEIGHT, 3);
  static float bright[WIDTH * HEIGHT * 3];
  for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
    bright[i] = rgb[i] / 50.0f;
  stbi_write_png("a.png", WIDTH, HEIGHT, 4, rgba, 0);
  stbi_write_jpg("a.jpg", WIDTH, HEIGHT, 3, rgb, 95);
  stbi_write_jpg("b.jpg", WIDTH, HEIGHT, 3, rgb, 60);
  stbi_write_bmp("a.bmp", WIDTH, HEIGHT, 4, rgba);
  stbi_write_tga("a.tga", WIDTH, HEIGHT, 3, rgb);
  stbi_write_hdr("a.hdr", WIDTH, HEIGHT, 3, bright);
  FILE *ppm = fopen("a.ppm", "wb");
  fprintf(ppm, "P6\n# a comment\n%d %d\n255\n", WIDTH, HEIGHT);
  fwrite(rgb, 3, WIDTH * HEIGHT, ppm);
  fclose(ppm);
  const char *paths[] = {"a.png", "a.jpg", "b.jpg", "a.bmp", "a.tga", "a.hdr", "a.ppm"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    decode(paths[i]);
    remove(paths[i]);
  }
}
