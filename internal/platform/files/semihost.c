/* picolibc's standard streams and exit, by semihosting. A program may define its own. */
#include <stdint.h>
#include <stdio.h>
#define WEAK __attribute__((weak))

uintptr_t sys_semihost(uintptr_t operation, const void *block);
enum { OPEN = 1, WRITE = 5, READ = 6, GET_CMDLINE = 0x15, EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };

/* Opening ":tt" to read, write or append gives stream 0, 1 or 2. Returns the bytes not moved. */
static uintptr_t move(uintptr_t operation, int stream, char *c) {
  static uintptr_t handles[3];
  if (!handles[stream])
    handles[stream] = sys_semihost(OPEN, (uintptr_t[]){(uintptr_t)":tt", 4 * stream, 3});
  return sys_semihost(operation, (uintptr_t[]){handles[stream], (uintptr_t)c, 1});
}

static int get(FILE *file) {
  char c;
  return move(READ, 0, &c) ? _FDEV_EOF : (unsigned char)c;
}

static int put(char c, FILE *file) { return move(WRITE, 1, &c) ? _FDEV_ERR : (unsigned char)c; }
static int complain(char c, FILE *file) { return move(WRITE, 2, &c) ? _FDEV_ERR : (unsigned char)c; }

static FILE input = FDEV_SETUP_STREAM(0, get, 0, _FDEV_SETUP_READ);
static FILE output = FDEV_SETUP_STREAM(put, 0, 0, _FDEV_SETUP_WRITE);
static FILE errors = FDEV_SETUP_STREAM(complain, 0, 0, _FDEV_SETUP_WRITE);
WEAK FILE *const stdin = &input;
WEAK FILE *const stdout = &output;
WEAK FILE *const stderr = &errors;

void passtune_arguments(char *text, unsigned room) { sys_semihost(GET_CMDLINE, (uintptr_t[]){(uintptr_t)text, room}); }

WEAK __attribute__((noinline)) void _exit(int status) {
  for (;;)
    sys_semihost(EXIT_EXTENDED, (uintptr_t[]){APPLICATION_EXIT, status});
}
