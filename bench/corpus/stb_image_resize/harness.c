#include "../harness.h"
#include <stb/stb_image_resize.h>

enum { WIDTH = 64, HEIGHT = 48 };

static void work(void) {
  static unsigned char bytes[150 * 150 * 4];
  static float in[WIDTH * HEIGHT * 4], out[150 * 150 * 4];
  for (int filter = STBIR_FILTER_BOX; filter <= STBIR_FILTER_MITCHELL; filter++)
    for (int side = 23; side < 150; side += 80) {
      int channels = filter % 4 + 1, count = side * side * channels;
      unsigned char *pixels = picture(WIDTH, HEIGHT, channels);
      stbir_resize_uint8_generic(pixels, WIDTH, HEIGHT, 0, bytes, side, side, 0, channels, channels == 4 ? 3 : STBIR_ALPHA_CHANNEL_NONE, 0,
                                 (stbir_edge)(filter % 4 + 1), (stbir_filter)filter, STBIR_COLORSPACE_SRGB, NULL);
      printf("%08x", checksum(bytes, count));
      stbir_resize_uint8(pixels, WIDTH, HEIGHT, 0, bytes, side, side, 0, channels);
      for (int i = 0; i < WIDTH * HEIGHT * channels; i++)
        in[i] = pixels[i] / 255.0f;
      stbir_resize_float(in, WIDTH, HEIGHT, 0, out, side, side, 0, channels);
      printf(" %08x %08x\n", checksum(bytes, count), checksum(out, count * sizeof *out));
    }
}

int main(void) { EACH_ROUND work(); }
