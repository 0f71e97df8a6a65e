/* What the probes share: memory that is backed by the file at PATH, so that what
 * every process writes adds up, and survives _exit and crashes.
 *
 * System calls go through syscall(), since the program may define an open() or
 * an mmap() of its own. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static long open_trace(long bytes) {
  long file = syscall(SYS_openat, AT_FDCWD, PATH, O_RDWR | O_CREAT, 0600);
  return file < 0 || syscall(SYS_ftruncate, file, bytes) != 0 ? -1 : file;
}

/* Maps the file at an address or, given none, anywhere. Returns null on failure. */
static void *map_trace(long file, volatile void *at, long bytes) {
  long address = syscall(SYS_mmap, at, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0), file, 0L);
  syscall(SYS_close, file);
  return address == -1 ? 0 : (void *)address;
}
