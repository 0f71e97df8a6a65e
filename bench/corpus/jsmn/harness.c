#include "../harness.h"
#define JSMN_HEADER
#include <jsmn.h>

static void parse(const char *text, unsigned capacity) {
  static jsmntok_t tokens[20000];
  jsmn_parser parser;
  jsmn_init(&parser);
  int count = jsmn_parse(&parser, text, strlen(text), capacity ? tokens : NULL, capacity);
  printf("%d %08x\n", count, checksum(tokens, count > 0 && capacity ? count * sizeof *tokens : 0));
}

int main(void) {
  static char document[200000] = "[";
  size_t at = 1;
  for (int i = 0; i < 1500; i++)
    at += sprintf(document + at, "{\"id\": %u, \"name\": \"n\\u00e9\\t%d\",\n\"tags\": [true, null, -1.5e3]},", next_random(), i);
  document[at - 1] = ']';
  EACH_ROUND {
    parse(document, 20000);
    parse(document, 0);
  }
  parse(document, 7);
  const char *broken[] = {"{\"a\": [1, 2}", "{\"a\": \"open", "\"\\u12G4\"", "\"\\q\"", "[1, 2", "]", "[\x01]", ""};
  for (size_t i = 0; i < sizeof broken / sizeof *broken; i++)
    parse(broken[i], 16);
}
