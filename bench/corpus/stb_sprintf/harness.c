#include "../harness.h"
#include <stb/stb_sprintf.h>

static void work(void) {
  char text[2048];
  for (int i = 0; i < 2000; i++) {
    int n = (int)next_random() >> (i % 31);
    double x = (n - 1000.25) * (i % 3 ? 1e-7 : 3.3e11);
    int at = stbsp_sprintf(text, "%d|%-12u|%+08d|%#x|%#o|%'lld|%b|%c|%10.3s|%%", -n, n, n, n, n, n * 99991LL, n & 255, 'a' + i % 26, "abcdef");
    at += stbsp_sprintf(text + at, "%f|%.3e|%g|%14.6G|%a|%'.2f|%$d|%*d", x, x, x, x, x, x, n, i % 20, i);
    at += stbsp_snprintf(text + at, i % 24 + 1, "%s %.*f", "cut short", i % 9, x);
    at += stbsp_snprintf(NULL, 0, "%600d", n);
    if (i == 1000)
      stbsp_set_separators('.', ',');
    if (i % 20 == 0)
      printf("%d %s\n", at, text);
  }
}

int main(void) { EACH_ROUND work(); }
