#include <stddef.h>

enum state { FIELD_START, PLAIN, QUOTED, QUOTE_SEEN };

/* Counts the records of a CSV text, and adds up the digits of each unquoted column as a number. */
size_t sum_columns(const char *text, size_t size, long *sums, int columns) {
  enum state state = FIELD_START;
  size_t records = 0;
  long number = 0;
  int column = 0;
  for (size_t i = 0; i < size; i++) {
    char c = text[i];
    switch (state) {
    case QUOTED:
      if (c == '"')
        state = QUOTE_SEEN;
      break;
    case FIELD_START:
    case QUOTE_SEEN:
      if (c == '"') {
        state = QUOTED;
        break;
      }
      state = PLAIN;
      /* fall through */
    case PLAIN:
      if (c >= '0' && c <= '9') {
        number = number * 10 + (c - '0');
      } else if (c == ',' || c == '\n') {
        if (column < columns)
          sums[column] += number;
        number = 0;
        column = c == ',' ? column + 1 : 0;
        records += c == '\n';
        state = FIELD_START;
      }
    }
  }
  return records;
}
