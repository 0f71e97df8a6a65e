/* Calls all of words.c, on its argument or on a text of its own. */
#include <stdio.h>
#include <string.h>

int count_words(const char *text, int *lengths, int most);
void sort(int *values, int count);
int distance(const char *a, const char *b);
long similarity(const char *text, int length, int width);

int main(int argc, char **argv) {
  const char *text = argc > 1 ? argv[1] : "a well-known text, of no great length - at all";
  int lengths[8], words = count_words(text, lengths, 8);
  sort(lengths, words < 8 ? words : 8);
  for (int i = 0; i < words && i < 8; i++)
    printf("%d ", lengths[i]);
  printf("\n%d words, distance %d\n", words, distance(text, "a known test"));
  printf("%ld\n", similarity(text, strlen(text), 6));
}
