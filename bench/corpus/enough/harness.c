#include "../../common.h"

int enough_main(int argc, char **argv);

int main(void) {
  char *arguments[] = {"enough", "60", "7", "13", 0};
  EACH_ROUND if (enough_main(4, arguments) != 0) return 1;
}
