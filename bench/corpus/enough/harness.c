#include "../harness.h"

int enough_main(int argc, char **argv);

int main(void) {
  char symbols[12], *arguments[] = {"enough", symbols, "7", "13", 0};
  sprintf(symbols, "%d", 60 - 7 * variant);
  EACH_ROUND if (enough_main(4, arguments) != 0) return 1;
}
