/* Times the functions that call passtune_enter and passtune_leave. Only a thread's
 * outermost call is timed, though all are counted. The trace is the three numbers below. */
#include <stdint.h>
#include <time.h>

static struct totals { int64_t nanoseconds, calls, unfinished; } *totals;
static __thread int64_t depth, entered, calls;

static int64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000 + t.tv_nsec;
}

static void add(int64_t *total, int64_t amount) { __atomic_add_fetch(total, amount, __ATOMIC_RELAXED); }

__attribute__((constructor(101))) static void share_totals(void) {
  totals = map_trace(open_trace(sizeof *totals), 0, sizeof *totals);
}

void passtune_enter(void) {
  calls++;
  if (depth++ == 0)
    entered = now();
}

void passtune_leave(void) {
  if (--depth == 0 && totals) {
    add(&totals->nanoseconds, now() - entered);
    add(&totals->calls, calls);
    calls = 0;
  }
}

/* A call that was left by exit, longjmp or an exception ends with the process. */
__attribute__((destructor(101))) static void finish(void) {
  if (depth > 0 && totals) {
    add(&totals->unfinished, 1);
    depth = 1;
    passtune_leave();
  }
}
