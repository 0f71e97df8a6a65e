/* The part of the injector that is linked into the program. Each thread counts its
 * sites down in a stream, and calls passtune_expire when that falls below zero.
 *
 * What a faulted program does depends on where things lie, so the state is mapped far
 * from all else, in the same way whatever the mode. protocol.go has the structs' twins. */
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

enum { COUNT, PLAIN, FORK };
enum { REACHED, ENDED, EXITED, HUNG, UNFORKABLE };
enum { THREADS, CHILDREN, PIPE, NAMELESS_FILE, SHARED_MEMORY, NO_FORK };
enum { DESCRIPTORS = 1024, STACK_ALIGNMENT = 256 << 10 };

struct stream {
  int64_t left, mark; /* it has executed mark - left sites */
  uint64_t key;       /* the same in every run, however threads are scheduled */
  int64_t pid, status, children;
  void *(*start)(void *), *argument;
};

static struct table {
  int64_t count;
  struct stream streams[STREAMS];
  int64_t census[SITES]; /* about how often each site ran */
} *table;

static struct state {
  struct { int64_t mode, key, mark, limit, cpu, wall, alone; } plan;
  int64_t key, strangers, struck, offsets[DESCRIPTORS];
  struct pollfd descriptors[DESCRIPTORS];
  struct stat info;
  char text[4096], path[4096], *name, *argv[1024], words[65536];
  char before[PIECE_SITES * MASK_BYTES], mask[MASK_BYTES], after[PIECE_SITES * MASK_BYTES];
} *state;

static struct stream stranger; /* of a thread that has none yet */
__thread struct stream *passtune_stream = &stranger;
int64_t *passtune_census; /* a program without sites may keep sums there */

static const char *path_of(const char *name) {
  for (char *to = state->name; (*to++ = *name++);)
    ;
  return state->path;
}

/* Files are open only for a moment, so the program gets the descriptors it would. */
static void transfer(long call, const char *name, void *data, long bytes) {
  long file = syscall(SYS_openat, AT_FDCWD, path_of(name), O_RDWR), done;
  while ((done = syscall(call, file, data, bytes)) < 0 && errno == EINTR)
    ;
  if (done != bytes)
    syscall(SYS_exit_group, 125);
  syscall(SYS_close, file);
}

static void tell(int64_t kind, int64_t value) { transfer(SYS_write, "events", (int64_t[]){kind, value}, 16); }

static uint64_t mix(uint64_t key, uint64_t more) { return ((key << 23 | key >> 41) ^ more) * 0x9e3779b97f4a7c15u + 1; }

static struct stream *open_stream(uint64_t key) {
  int64_t n = __atomic_fetch_add(&table->count, 1, __ATOMIC_RELAXED);
  struct stream *s = &table->streams[n % STREAMS];
  s->left = s->mark = key == (uint64_t)state->plan.key ? state->plan.mark : state->plan.limit;
  s->key = key, s->pid = syscall(SYS_getpid), s->status = -1;
  return s;
}

static struct stream *own_stream(void) {
  if (passtune_stream == &stranger)
    passtune_stream = open_stream(mix(~state->key, __atomic_add_fetch(&state->strangers, 1, __ATOMIC_RELAXED)));
  return passtune_stream;
}

static void before_fork(void) { own_stream()->children++; }
static void after_fork(void) {
  state->key = mix(passtune_stream->key, passtune_stream->children);
  passtune_stream = open_stream(state->key);
}

#ifndef STATIC
static void *start_thread(void *stream) {
  passtune_stream = stream;
  return passtune_stream->start(passtune_stream->argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument) {
  struct stream *parent = own_stream(), *s = open_stream(mix(parent->key, ++parent->children));
  s->start = start, s->argument = argument;
  return ((__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, start_thread, s);
}
#endif

/* A shell may hide how the program ended. */
static void note_exit(int status, void *unused) {
  own_stream()->status = status & 255;
  if (state->plan.mode == PLAIN && state->struck == syscall(SYS_getpid))
    tell(EXITED, status & 255);
}

/* A process is known by its arguments, and by how many had the same before it. */
static uint64_t process_key(char **argv) {
  uint64_t key = 0;
  while (*argv && *++argv)
    for (const char *c = *argv; *c && **argv != '/'; c++) /* an absolute path may be a sandbox's */
      key = mix(key, *c);
  for (;;) {
    char name[17] = {0};
    key = mix(key, 0);
    for (int i = 0; i < 16; i++)
      name[i] = 'a' + (key >> 4 * i & 15);
    if (syscall(SYS_mknodat, AT_FDCWD, path_of(name), S_IFREG | 0600, 0) == 0 || errno != EEXIST)
      return key;
  }
}

static void *map(uintptr_t at, long bytes, long file) {
  int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  return (void *)syscall(SYS_mmap, at, bytes, PROT_READ | PROT_WRITE, flags, file, 0L);
}

static void begin(int argc, char **argv, char **envp) {
  const char variable[] = FOLDER_VARIABLE "=", *folder = 0;
  for (; *envp && !folder; envp++)
    for (int i = 0; !folder && (*envp)[i] == variable[i]; i++)
      folder = variable[i] == '=' ? *envp + i + 1 : 0;
  if (!folder) {
    const char complaint[] = "a program that is built for faults needs $" FOLDER_VARIABLE ", so do not clear the environment\n";
    syscall(SYS_write, 2, complaint, sizeof complaint - 1);
    syscall(SYS_exit_group, 125);
  }
  state = map(0x2a5a00000000, sizeof *state, -1);
  for (state->name = state->path; *folder;)
    *state->name++ = *folder++;
  *state->name++ = '/';
  transfer(SYS_read, "plan", &state->plan, sizeof state->plan);
  long file = state->plan.mode == COUNT ? syscall(SYS_openat, AT_FDCWD, path_of("streams"), O_RDWR) : -1;
  table = map(0x2a5b00000000, sizeof *table, file);
  passtune_census = table->census;
  syscall(SYS_close, file);
  passtune_stream = open_stream(state->key = process_key(argv));
  pthread_atfork(before_fork, 0, after_fork);
  on_exit(note_exit, 0);
  contain();
  errno = 0;
}

__attribute__((section(".preinit_array"), used)) static __typeof__(begin) *const first = begin;

/* Keeps the size of the environment from moving the stack and the arguments. */
int __real_main(int, char **, char **);
__attribute__((noinline, disable_tail_calls)) int __wrap_main(int argc, char **argv, char **envp) {
  char *to = state->words, *end = to + sizeof state->words;
  int i = 0;
  for (; i < argc && i + 1 < sizeof state->argv / sizeof *argv && to < end; i++) {
    state->argv[i] = to;
    for (const char *from = argv[i]; to < end && (*to++ = *from++);)
      ;
  }
  void *volatile padding = __builtin_alloca((uintptr_t)__builtin_frame_address(0) % STACK_ALIGNMENT);
  return __real_main(argc, i == argc && to < end ? state->argv : argv, envp);
}

static void hang(int signal) {
  tell(HUNG, 0);
  syscall(SYS_exit_group, 125);
}

static void start_timer(int clock, int signal, int64_t nanoseconds) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
  struct itimerspec times = {.it_value = {nanoseconds / 1000000000, nanoseconds % 1000000000}};
  int timer;
  if (syscall(SYS_timer_create, clock, &event, &timer) == 0)
    syscall(SYS_timer_settime, timer, 0, &times, 0);
}

/* The clocks catch a hang in code that has no sites. */
static void become_faulted(void) {
  state->struck = syscall(SYS_getpid);
  sigaction(SIGXCPU, &(struct sigaction){.sa_handler = hang}, 0);
  start_timer(CLOCK_PROCESS_CPUTIME_ID, SIGXCPU, state->plan.cpu);
  start_timer(CLOCK_MONOTONIC, SIGKILL, state->plan.wall);
  if (state->plan.alone)
    signal_only(state->struck);
}

static void refuse(int reason) {
  tell(UNFORKABLE, reason);
  syscall(SYS_exit_group, 125);
}

/* A child shares these with its parent, and could not be undone. */
static void check_forkable(void) {
  if (syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &state->info, 0) == 0 && state->info.st_nlink > 3)
    refuse(THREADS);
  if (syscall(SYS_waitid, P_ALL, 0, 0, WEXITED | WNOHANG | WNOWAIT | __WALL, 0) == 0)
    refuse(CHILDREN);
  long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY), bytes;
  uint64_t last = 0; /* characters; a mapping's permissions read " rw-s " */
  while ((bytes = syscall(SYS_read, file, state->text, sizeof state->text)) > 0)
    for (long i = 0; i < bytes; i++)
      if (((last = last << 8 | (unsigned char)state->text[i]) & 0xffff00ffff) == ((uint64_t)'r' << 32 | 'w' << 24 | 's' << 8 | ' '))
        refuse(SHARED_MEMORY);
  syscall(SYS_close, file);
}

/* Returns one more than the highest descriptor that is open. */
static int save_offsets(void) {
  int end = 0;
  for (int i = 0; i < DESCRIPTORS; i++)
    state->descriptors[i].fd = i;
  syscall(SYS_ppoll, state->descriptors, DESCRIPTORS, &(struct timespec){0}, 0, 0);
  for (int i = 0; i < DESCRIPTORS; i++) {
    if (state->descriptors[i].revents & POLLNVAL || syscall(SYS_fstat, i, &state->info) != 0)
      continue;
    if ((state->offsets[i] = syscall(SYS_lseek, i, 0L, SEEK_CUR)) < 0)
      refuse(PIPE);
    if (state->info.st_nlink == 0)
      refuse(NAMELESS_FILE);
    end = i + 1;
  }
  return end;
}

/* Returns in a child at once, and in the parent when that has ended. */
static int forked(int descriptors) {
  int status;
  long child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L); /* no handler runs, and no SIGCHLD comes */
  if (child < 0)
    refuse(NO_FORK);
  if (child == 0) {
    syscall(SYS_setpgid, 0, 0);
    return 1;
  }
  while (syscall(SYS_wait4, child, &status, __WALL, 0) < 0 && errno == EINTR)
    ;
  syscall(SYS_kill, -child, SIGKILL);
  for (int i = 0; i < descriptors; i++)
    if (state->offsets[i] >= 0)
      syscall(SYS_lseek, i, state->offsets[i], SEEK_SET);
  tell(ENDED, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  return 0;
}

/* Returns the steps to the next sample. They grow, since the run's length is not known,
 * and vary, so as not to fall in with a loop. */
static int64_t take_census(int64_t site, int64_t executed) {
  int64_t steps = 64 + executed / 16384;
  __atomic_add_fetch(&table->census[site % SITES], steps, __ATOMIC_RELAXED);
  return 1 + (mix(mix(executed, 0), 0) >> 32) % (2 * steps - 1);
}

/* Returns the masks for the sites of a piece, MASK_BYTES apart. */
const char *passtune_expire(int64_t first_site, int64_t sites) {
  if (passtune_stream == &stranger)
    own_stream()->left -= sites;
  struct stream *s = passtune_stream;
  const char *masks = state->after;
  int64_t executed = s->mark - s->left;
  int saved = errno;
  while (s->mark < executed) {
    int64_t site = s->mark - (executed - sites);
    if (state->plan.mode == COUNT) {
      s->mark += take_census(first_site + site, s->mark);
      continue;
    }
    if (s->mark == state->plan.limit)
      hang(0);
    int descriptors = 0;
    if (state->plan.mode == FORK)
      check_forkable(), descriptors = save_offsets();
    tell(REACHED, first_site + site);
    transfer(SYS_read, "orders", state->mask, MASK_BYTES);
    if (state->plan.mode == FORK && !forked(descriptors)) {
      transfer(SYS_read, "orders", &s->mark, sizeof s->mark);
      continue;
    }
    become_faulted();
    s->mark = state->plan.limit, masks = state->mask - site * MASK_BYTES;
  }
  s->left = s->mark - executed;
  errno = saved;
  return masks;
}
