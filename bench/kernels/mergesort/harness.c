#include "../../common.h"

void merge_sort(int *values, int *spare, int count);
int lower_bound(const int *values, int count, int key);

int main(void) {
  enum { COUNT = 400000 };
  static int values[COUNT], spare[COUNT];
  for (int i = 0; i < COUNT; i++)
    values[i] = next_random();
  merge_sort(values, spare, COUNT);
  long found = 0;
  for (int i = 0; i < COUNT / 2; i++)
    found += lower_bound(values, COUNT, next_random());
  printf("%08x %ld\n", checksum(values, sizeof values), found);
}
