/* Linked into the build that shows which functions the workloads execute.
 *
 * Each tuned function sets its own byte of passtune_entered. That array is
 * backed by a file, so the marks of every process add up, and survive _exit
 * and crashes. BYTES is a multiple of any page size; PATH names the file.
 *
 * System calls go through syscall(), since the program may define an open() or
 * an mmap() of its own. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((aligned(65536))) volatile char passtune_entered[BYTES];

__attribute__((constructor(101))) static void share_marks(void) {
  long file = syscall(SYS_openat, AT_FDCWD, PATH, O_RDWR | O_CREAT, 0600);
  if (file < 0 || syscall(SYS_ftruncate, file, (long)BYTES) != 0)
    return;
  /* Resolvers and earlier constructors may have run tuned code already. */
  for (long i = 0; i < BYTES; i++)
    if (passtune_entered[i])
      syscall(SYS_pwrite64, file, passtune_entered + i, 1L, i);
  syscall(SYS_mmap, passtune_entered, (long)BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0L);
  syscall(SYS_close, file);
}
