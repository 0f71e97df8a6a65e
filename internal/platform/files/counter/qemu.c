/* A plugin for QEMU 7.1 and later that counts each instruction as it starts. Debian has no
 * header for that interface, so its few functions are declared here. */
#include <pthread.h>

typedef uint64_t plugin_id;
void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, void *block));
void qemu_plugin_register_vcpu_init_cb(plugin_id, void (*)(plugin_id, unsigned cpu));
void qemu_plugin_register_atexit_cb(plugin_id, void (*)(plugin_id, void *), void *);
void qemu_plugin_register_vcpu_insn_exec_cb(void *instruction, void (*)(unsigned cpu, void *), int flags, void *);
size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t);
uint64_t qemu_plugin_insn_vaddr(const void *instruction);
uint64_t qemu_plugin_start_code(void);
/* QEMU 9 dropped this one, and with it version 1 of the interface. */
__attribute__((weak)) void qemu_plugin_register_vcpu_insn_exec_inline(void *instruction, int add, void *, uint64_t);

int qemu_plugin_version;
__attribute__((constructor)) static void choose_version(void) { qemu_plugin_version = qemu_plugin_register_vcpu_insn_exec_inline ? 1 : 2; }

static struct place { uint64_t at, cost[2]; struct place *next; } *places;
static int threads;

static void on_mark(unsigned cpu, void *at) { pass_mark((uintptr_t)at); }

static void on_instruction(unsigned cpu, void *place) {
  if (now.instructions++, place)
    ((struct place *)place)->cost[depth > 0]++;
}

static void on_block(plugin_id id, void *block) {
  uint64_t loaded = qemu_plugin_start_code(), shift = loaded ? loaded - first_code : 0; /* 0 for a whole machine */
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
    void *instruction = qemu_plugin_tb_get_insn(block, i);
    uint64_t at = qemu_plugin_insn_vaddr(instruction) - shift;
    struct place *place = 0;
    if (profiling && (place = malloc(sizeof *place)))
      *place = (struct place){at, {0, 0}, places}, places = place;
    if (is_mark(at))
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_mark, 0, (void *)(uintptr_t)at);
    if (qemu_plugin_version == 1 && !place && !is_mark(at))
      qemu_plugin_register_vcpu_insn_exec_inline(instruction, 0, &now.instructions, 1);
    else
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_instruction, 0, place);
  }
}

static void on_cpu(plugin_id id, unsigned cpu) { threads |= cpu > 0; }

/* A child process reports only its own part. */
static void on_fork(void) {
  entered = now, total = (struct counts){0}, calls = 0;
  for (struct place *place = places; place; place = place->next)
    place->cost[0] = place->cost[1] = 0;
}

static void on_end(plugin_id id, void *unused) {
  report(threads);
  FILE *file = append("profile");
  for (struct place *place = places; place; place = place->next)
    profile_line(file, place->at, place->cost);
  fclose(file);
}

int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_block);
  qemu_plugin_register_vcpu_init_cb(id, on_cpu);
  qemu_plugin_register_atexit_cb(id, on_end, 0);
  pthread_atfork(0, 0, on_fork);
  return !read_settings();
}
