#include "greeting.h" /* generated */
#include <stdio.h>
#include <stdlib.h>
#include <text.h>

int vendored(int);

int main(int count, char **arguments) {
  char word[32];
  int counts[26] = {0}, rounds = count > 2 ? atoi(arguments[2]) : 1;
  histogram(arguments[1], counts);
  printf("%s: %d words, %d letters at most\n", GREETING, count_words(arguments[1]), longest_word(arguments[1], word, sizeof word));
  for (int letter = 0; letter < 26; letter++)
    for (int n = 0; n < counts[letter]; n++)
      putchar('a' + letter);
  printf(" %s %x %d\n", word, checksum(arguments[1], rounds), vendored(count));
}
