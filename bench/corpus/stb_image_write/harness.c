#include "../harness.h"
#include <stb/stb_image_write.h>

enum { WIDTH = 96, HEIGHT = 72 };

static void absorb(void *sum, void *data, int size) { *(uint32_t *)sum = *(uint32_t *)sum * 31 + checksum(data, size); }

static void work(void) {
  for (int channels = 1; channels <= 4; channels++) {
    unsigned char *pixels = picture(WIDTH, HEIGHT, channels);
    static float bright[WIDTH * HEIGHT * 4];
    for (int i = 0; i < WIDTH * HEIGHT * channels; i++)
      bright[i] = pixels[i] / 50.0f;
    uint32_t sums[5] = {0};
    stbi_flip_vertically_on_write(channels == 2);
    stbi_write_tga_with_rle = channels != 3;
    stbi_write_png_to_func(absorb, sums, WIDTH, HEIGHT, channels, pixels, 0);
    stbi_write_jpg_to_func(absorb, sums + 1, WIDTH, HEIGHT, channels, pixels, 55 + 10 * channels);
    stbi_write_bmp_to_func(absorb, sums + 2, WIDTH, HEIGHT, channels, pixels);
    stbi_write_tga_to_func(absorb, sums + 3, WIDTH, HEIGHT, channels, pixels);
    stbi_write_hdr_to_func(absorb, sums + 4, WIDTH, HEIGHT, channels, bright);
    stbi_write_png("a.png", WIDTH, HEIGHT, channels, pixels, 0);
    size_t size;
    unsigned char *file = read_file("a.png", &size);
    remove("a.png");
    printf("%08x %08x %08x %08x %08x %08x\n", sums[0], sums[1], sums[2], sums[3], sums[4], checksum(file, size));
  }
}

int main(void) { EACH_ROUND work(); }
