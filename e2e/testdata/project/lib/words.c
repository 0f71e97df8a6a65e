#include <ctype.h>
#include <text.h>

int count_words(const char *text) {
  int words = 0;
  for (int inside = 0; *text; text++) {
    words += !inside && isalpha(*text);
    inside = isalpha(*text);
  }
  return words;
}

int longest_word(const char *text, char *word, int room) {
  int best = 0;
  for (int i = 0; text[i]; i++) {
    int n = 0;
    while (isalpha(text[i + n]) && n < room - 1)
      n++;
    for (int j = 0; n > best && j <= n; j++)
      word[j] = j < n ? text[i + j] : 0;
    best = n > best ? n : best;
  }
  return best;
}

void histogram(const char *text, int counts[26]) {
  for (int letter = 0; letter < 26; letter++)
    for (int i = 0; text[i]; i++)
      counts[letter] += tolower(text[i]) == 'a' + letter;
}
