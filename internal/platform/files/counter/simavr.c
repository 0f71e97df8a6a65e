/* Runs an image on simavr, and counts its cycles: simavr CHIP IMAGE ARGUMENTS HOST,
 * the last being the address of passtune_host. */
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <unistd.h>

static void log_errors(avr_t *avr, const int level, const char *format, va_list list) {
  if (level <= LOG_ERROR)
    vfprintf(stderr, format, list);
}

static void never_sleep(avr_t *avr, avr_cycle_count_t cycles) {}

/* Does what avr.c asks for. The two arguments are in r24 and r22, and so is the result in r24. */
static void serve(avr_t *avr, FILE *output, const char *arguments) {
  uint8_t *r = avr->data;
  int c, to = r[22] | r[23] << 8;
  if (r[24] == 0 && to + strlen(arguments) < avr->ramend)
    strcpy((char *)r + to, arguments);
  else if (r[24] == 1)
    c = getchar(), r[24] = c, r[25] = c >> 8;
  else
    fputc(r[22], r[24] == 2 ? output : stderr);
}

int main(int argc, char **argv) {
  FILE *output = fdopen(dup(1), "w"); /* simavr itself prints on standard output */
  static elf_firmware_t firmware;
  freopen("/dev/null", "w", stdout);
  avr_global_logger_set(log_errors);
  avr_t *avr = avr_make_mcu_by_name(argv[1]);
  if (!avr || !read_settings() || elf_read_firmware(argv[2], &firmware))
    return 125;
  avr_init(avr);
  avr_load_firmware(avr, &firmware);
  avr->sleep = never_sleep, avr->log = LOG_ERROR;
  uint32_t host_at = strtoul(argv[4], 0, 16);
  uint64_t(*costs)[2] = calloc(avr->flashend + 1, sizeof *costs);
  for (uint32_t at = 0; at != exit_at || !exit_at;) {
    if (at && at == host_at)
      serve(avr, output, argv[3]);
    if (is_mark(at))
      pass_mark(at);
    now.instructions += avr->state == cpu_Running;
    int state = avr_run(avr);
    costs[at][depth > 0] += avr->cycle - now.cycles, now.cycles = avr->cycle;
    if (state == cpu_Done) /* asleep with interrupts off */
      avr->data[24] = 0, exit_at = at = 1;
    else if (state == cpu_Crashed || (at = avr->pc) == 0 || at > avr->flashend)
      return 139;
  }
  report(0);
  FILE *file = append("profile");
  for (uint32_t at = 0; profiling && at <= avr->flashend; at++)
    profile_line(file, at, costs[at]);
  return avr->data[24];
}
