/* Shows where the time goes: every PERIOD nanoseconds of CLOCK a signal notes
 * where the program is. The trace is a count and up to ROOM offsets from the start
 * of the executable, 31 bits each; code outside it has the largest offset. A 32nd
 * bit says that some thread was between passtune_enter and passtune_leave. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <ucontext.h>

extern const char __ehdr_start[], _etext[];
static uint32_t *trace;
static int depth;

void passtune_enter(void) { __atomic_add_fetch(&depth, 1, __ATOMIC_RELAXED); }
void passtune_leave(void) { __atomic_sub_fetch(&depth, 1, __ATOMIC_RELAXED); }

static void note(int signal, siginfo_t *info, void *context) {
  mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
#if defined(__x86_64__)
  const char *at = (const char *)registers->gregs[REG_RIP];
  /* A system call that is to be restarted was waiting, for a child perhaps. */
  if (at == (const char *)registers->gregs[REG_RCX] - 2)
    return;
#else
  const char *at = (const char *)registers->pc;
#endif
  uint32_t n = __atomic_add_fetch(trace, 1, __ATOMIC_RELAXED);
  if (n <= ROOM)
    trace[n] = (at >= __ehdr_start && at < _etext ? at - __ehdr_start : INT32_MAX) | (uint32_t)(depth > 0) << 31;
}

static void start_timer(void) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
  struct timespec period = {PERIOD / 1000000000, PERIOD % 1000000000};
  struct itimerspec times = {period, period};
  int timer;
  if (syscall(SYS_timer_create, CLOCK, &event, &timer) == 0)
    syscall(SYS_timer_settime, timer, 0, &times, 0);
}

__attribute__((constructor(101))) static void start_sampling(void) {
  const long bytes = (ROOM + 1) * sizeof *trace;
  struct sigaction action = {.sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_RESTART};
  if ((trace = map_trace(open_trace(bytes), 0, bytes)) && sigaction(SIGPROF, &action, 0) == 0) {
    pthread_atfork(0, 0, start_timer);
    start_timer();
  }
}
