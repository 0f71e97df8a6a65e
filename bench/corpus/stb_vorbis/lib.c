#include <stb/stb_vorbis.h>
