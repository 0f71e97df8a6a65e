/* Stands between start-up code and main, by the linker's --wrap: it gives main its
 * arguments, and ends the simulation with its result. */
#include <stdlib.h>

/* Fills in the arguments, each followed by the byte 31, and a final zero. */
void passtune_arguments(char *text, unsigned room);
int __real_main(int argc, char **argv);

int __wrap_main(void) {
  char text[ARGUMENT_BYTES + 1], *argv[ARGUMENT_BYTES / 8 + 2];
  int argc = 0;
  text[0] = 0;
  passtune_arguments(text, sizeof text);
  for (char *at = text, *start = text; *at; at++)
    if (*at == 31) {
      *at = 0;
      argv[argc++] = start;
      start = at + 1;
    }
  if (argc == 0)
    argv[argc++] = "program";
  argv[argc] = 0;
  exit(__real_main(argc, argv));
}
