#include "../harness.h"
#include <stb/stb_ds.h>

static void work(void) {
  int *array = NULL;
  struct { int key, value; } *numbers = NULL;
  struct { char *key; int value; } *copies = NULL, *arena = NULL;
  stbds_rand_seed(5);
  hmdefault(numbers, -1);
  sh_new_strdup(copies);
  sh_new_arena(arena);
  long total = 0;
  for (int i = 0; i < 30000; i++) {
    int key = next_random() % 4000;
    static char names[4000][16];
    char *name = names[key];
    if (!*name)
      sprintf(name, "name %d", key);
    arrput(array, key);
    total += hmget(numbers, key) + shgeti(copies, name);
    if (i % 3 == 2 || i > 24000) {
      total += hmdel(numbers, key) + shdel(copies, name);
    } else {
      hmput(numbers, key, i);
      shput(copies, name, i);
      shput(arena, name, i);
    }
    if (i % 500 == 0)
      printf("%ld %td %td %td %zx\n", total, hmlen(numbers), shlen(copies), shlen(arena), stbds_hash_bytes(array, i / 500, 3));
  }
  arrfree(array);
  hmfree(numbers);
  shfree(copies);
  shfree(arena);
}

int main(void) { EACH_ROUND work(); }
