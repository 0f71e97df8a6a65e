/* $VARIANT gives a harness other inputs than those that its library is tuned on. */
#include "../common.h"

static int variant;

__attribute__((constructor)) static void choose_variant(void) {
  variant = getenv("VARIANT") ? atoi(getenv("VARIANT")) : 0;
  for (int i = 0; i < 1001 * variant; i++)
    next_random();
}
