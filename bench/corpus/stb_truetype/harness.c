#include "../harness.h"
#include <stb/stb_truetype.h>

static int work(int argc, char **argv) {
  size_t size;
  unsigned char *data = read_file(argv[argc - 1], &size);
  stbtt_fontinfo font;
  if (!stbtt_InitFont(&font, data, stbtt_GetFontOffsetForIndex(data, 0)))
    return 1;
  int ascent, descent, gap;
  stbtt_GetFontVMetrics(&font, &ascent, &descent, &gap);
  printf("%d %d %d\n", ascent, descent, gap);
  for (int code = 33 + 367 * variant; code < 400 + 367 * variant; code += 2) {
    int width = 0, height = 0, advance, bearing;
    float scale = stbtt_ScaleForPixelHeight(&font, 12.0f + code % 50);
    unsigned char *glyph = code % 32 == 1 ? stbtt_GetCodepointSDF(&font, scale, code, 3, 128, 20, &width, &height, 0, 0)
                                          : stbtt_GetCodepointBitmap(&font, 0, scale, code, &width, &height, 0, 0);
    stbtt_GetCodepointHMetrics(&font, code, &advance, &bearing);
    printf("%08x %d %d %d\n", checksum(glyph, glyph ? (size_t)width * height : 0), advance, bearing, stbtt_GetCodepointKernAdvance(&font, 'A', code));
    stbtt_FreeBitmap(glyph, NULL);
  }
  static unsigned char atlas[512 * 512];
  static stbtt_packedchar packed[95];
  static stbtt_bakedchar baked[95];
  stbtt_pack_context context;
  stbtt_PackBegin(&context, atlas, 512, 512, 0, 1, NULL);
  stbtt_PackSetOversampling(&context, 2, 2);
  stbtt_PackFontRange(&context, data, 0, 20, 32, 95, packed);
  stbtt_PackEnd(&context);
  printf("%08x %08x\n", checksum(atlas, sizeof atlas), checksum(packed, sizeof packed));
  stbtt_BakeFontBitmap(data, 0, 24, atlas, 512, 512, 32, 95, baked);
  printf("%08x %08x\n", checksum(atlas, sizeof atlas), checksum(baked, sizeof baked));
  return 0;
}

int main(int argc, char **argv) {
  EACH_ROUND if (work(argc, argv) != 0) return 1;
}
