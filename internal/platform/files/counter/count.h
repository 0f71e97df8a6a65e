/* What both counters share. They take their settings from the variable PASSTUNE_COUNT:
 * a folder, the addresses of the first code, of main, _exit, passtune_enter and passtune_leave,
 * and whether to keep a profile. They add to the files report and profile in that folder. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char folder[2048];
static unsigned long long first_code, main_at, exit_at, enter_at, leave_at;
static int profiling;

/* Counting goes on from main, or only between the outermost enter and leave. It stops at _exit,
 * since a machine runs on for a while after it has been told to stop. */
static struct counts { uint64_t instructions, cycles; } now, entered, total;
static uint64_t depth, calls;

static int read_settings(void) {
  const char *text = getenv("PASSTUNE_COUNT");
  int right = text && sscanf(text, "%2047s %llx %llx %llx %llx %llx %d", folder, &first_code, &main_at, &exit_at, &enter_at, &leave_at, &profiling) == 7;
  depth = !main_at && !enter_at;
  return right;
}

static void enter(void) {
  if (calls++, depth++ == 0)
    entered = now;
}

static void leave(void) {
  if (depth > 0 && --depth == 0) {
    total.instructions += now.instructions - entered.instructions;
    total.cycles += now.cycles - entered.cycles;
  }
}

static void stop(void) {
  depth = depth > 0;
  leave();
}

static int is_mark(uint64_t at) { return at && (at == exit_at || (enter_at ? at == enter_at || at == leave_at : at == main_at)); }
static void pass_mark(uint64_t at) { at == exit_at ? stop() : at == leave_at ? leave() : enter(); }

static FILE *append(const char *name) {
  char path[sizeof folder + 16];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "a");
  if (!file)
    perror(path), _Exit(125);
  return file;
}

static void report(int threads) {
  stop();
  FILE *file = append("report");
  fprintf(file, "instructions %llu\n.calls %llu\n.threads %d\n", (unsigned long long)total.instructions, (unsigned long long)calls, threads);
  if (now.cycles)
    fprintf(file, "cycles %llu\n", (unsigned long long)total.cycles);
  fclose(file);
}

/* A line of the profile: an address, and what it has cost while counting was off and on. */
static void profile_line(FILE *file, uint64_t at, const uint64_t cost[2]) {
  if (cost[0] | cost[1])
    fprintf(file, "%llu %llu %llu\n", (unsigned long long)at, (unsigned long long)cost[0], (unsigned long long)cost[1]);
}
