/* zlib's example program, as a library with one entry point. */
#define main enough_main
#include "/usr/share/doc/zlib1g-dev/examples/enough.c"
