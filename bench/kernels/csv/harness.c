#include "../../common.h"

size_t sum_columns(const char *text, size_t size, long *sums, int columns);

int main(void) {
  static const char *const places[] = {"Lyon", "\"Porto, north\"", "Graz", "\"the \"\"old\"\" mill\"", "Tampere", ""};
  static char text[1 << 20];
  size_t size = 0, records = 0;
  while (size < sizeof text - 100) {
    unsigned id = next_random(), amount = next_random();
    size += sprintf(text + size, "%u,%s,%u,%u\n", id % 100000, places[id % 6], amount >> id % 20, amount % 100);
  }
  long sums[4] = {0};
  for (int pass = 0; pass < 30; pass++)
    records += sum_columns(text, size, sums, 4);
  printf("%zu %ld %ld %ld %ld\n", records, sums[0], sums[1], sums[2], sums[3]);
}
