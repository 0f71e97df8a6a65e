/* Shuts the ways out that the sandbox's Landlock rules leave open. System calls go
 * through syscall(), since the program may define a kill() or an open() of its own. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define ANSWER(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
#define IF(value, yes, no) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, yes, no)
#define DENY(call) IF(SYS_##call, 0, 1), ANSWER(EPERM)
#define IGNORE(call) IF(SYS_##call, 0, 1), ANSWER(0)
#define AUDIT_ARCH(machine) ((machine) | 0xc0000000u) /* 64 bits, little-endian */

static void install(struct sock_filter *filter, long bytes) {
  struct sock_fprog program = {bytes / sizeof *filter, filter};
  syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
  if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) != 0) {
    const char complaint[] = "this kernel has no seccomp filters, so faulted programs cannot be contained\n";
    syscall(SYS_write, 2, complaint, sizeof complaint - 1);
    syscall(SYS_exit_group, 125);
  }
}

/* Denies the network, other processes' memory, and whatever would outlast the run.
 * Changes to a file's mode, owner or times, which Landlock lets by, seem to succeed. */
static void contain(void) {
  static struct sock_filter filter[] = {
      LOAD(arch),
#ifdef __x86_64__
      IF(AUDIT_ARCH(62), 1, 0), ANSWER(ENOSYS), LOAD(nr),
      IGNORE(chmod), IGNORE(chown), IGNORE(lchown), IGNORE(utime), IGNORE(utimes), IGNORE(futimesat), DENY(iopl), DENY(ioperm),
#else
      IF(AUDIT_ARCH(183), 1, 0), ANSWER(ENOSYS), LOAD(nr),
#endif
      /* From fchmodat2 on, and x32's. The C library falls back on older calls. */
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 452, 0, 1), ANSWER(ENOSYS),
      IGNORE(fchmod), IGNORE(fchmodat), IGNORE(fchown), IGNORE(fchownat), IGNORE(utimensat),
      DENY(setxattr), DENY(lsetxattr), DENY(fsetxattr), DENY(removexattr), DENY(lremovexattr), DENY(fremovexattr),
      DENY(socket), DENY(connect), DENY(io_uring_setup), DENY(ptrace), DENY(process_vm_writev), DENY(pidfd_open),
      DENY(shmget), DENY(msgget), DENY(semget), DENY(mq_open), DENY(add_key), DENY(keyctl),
      /* What root could do to the machine. */
      DENY(reboot), DENY(settimeofday), DENY(clock_settime), DENY(sethostname), DENY(init_module), DENY(finit_module),
      DENY(delete_module), DENY(swapon), DENY(swapoff), DENY(bpf),
      ALLOW,
  };
  install(filter, sizeof filter);
}

static void signal_only(int pid) {
  struct sock_filter filter[] = {
      LOAD(nr),
      IF(SYS_kill, 4, 0), IF(SYS_tkill, 3, 0), IF(SYS_tgkill, 2, 0), IF(SYS_rt_sigqueueinfo, 1, 0), IF(SYS_rt_tgsigqueueinfo, 0, 3),
      LOAD(args[0]), IF(pid, 1, 0), ANSWER(EPERM),
      ALLOW,
  };
  install(filter, sizeof filter);
}
