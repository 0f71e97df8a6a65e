/* avr-libc's standard streams and exit. The simulator steps in at passtune_host. */
#include <avr/pgmspace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARGUMENTS, GET, PUT, COMPLAIN };

int passtune_host(int operation, int value);
__asm__(".text\n.global passtune_host\npasstune_host: ret");

static int get(FILE *file) {
  int c = passtune_host(GET, 0);
  return c < 0 ? _FDEV_EOF : c;
}

static int put(char c, FILE *file) { return passtune_host(file == stderr ? COMPLAIN : PUT, c), 0; }

__attribute__((constructor)) static void open_streams(void) {
  static FILE console = FDEV_SETUP_STREAM(put, get, _FDEV_SETUP_RW), errors = FDEV_SETUP_STREAM(put, 0, _FDEV_SETUP_WRITE);
  stdin = stdout = &console;
  stderr = &errors;
}

void passtune_arguments(char *text, unsigned room) { passtune_host(ARGUMENTS, (int)text); }

/* avr-libc ends a format at a conversion with ll, and output that hid a value would check nothing. */
int __real_vfprintf(FILE *, const char *, va_list);
int __wrap_vfprintf(FILE *file, const char *format, va_list list) {
  for (const char *at = format; !(file->flags & __SPGM) && *at; at++)
    if (*at == '%' && (at += 1 + strspn(at + 1, "-+ #.*0123456789"), !*at || (at[0] == 'l' && at[1] == 'l'))) {
      fputs_P(PSTR("printf has no %ll here: print the halves\n"), stderr);
      exit(134);
    }
  return __real_vfprintf(file, format, list);
}
