#include "../harness.h"
#define STB_VORBIS_HEADER_ONLY
#include <glob.h>
#include <stb/stb_vorbis.h>

static int work(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    int channels, rate, error;
    short *samples;
    int count = stb_vorbis_decode_filename(argv[i], &channels, &rate, &samples);
    if (count < 0)
      return 1;
    printf("%d %d %d %08x\n", count, channels, rate, checksum(samples, (size_t)count * channels * 2));

    size_t size;
    unsigned char *data = read_file(argv[i], &size);
    stb_vorbis *stream = stb_vorbis_open_memory(data, (int)size, &error, NULL);
    static float floats[4096];
    static short shorts[1024];
    stb_vorbis_seek(stream, stb_vorbis_stream_length_in_samples(stream) / 2);
    count = stb_vorbis_get_samples_float_interleaved(stream, channels, floats, 4096);
    count += stb_vorbis_get_samples_short_interleaved(stream, channels, shorts, 1024);
    printf("%d %08x %08x\n", count, checksum(floats, sizeof floats), checksum(shorts, sizeof shorts));
    stb_vorbis_close(stream);
  }
  return 0;
}

int main(int argc, char **argv) {
  glob_t sounds;
  if (variant && glob("/usr/share/sounds/freedesktop/stereo/*.oga", 0, NULL, &sounds) == 0)
    argv[1] = sounds.gl_pathv[7 * variant % sounds.gl_pathc];
  EACH_ROUND if (work(argc, argv) != 0) return 1;
}
