int count_words(const char *text);
int longest_word(const char *text, char *word, int room);
void histogram(const char *text, int counts[26]);
unsigned checksum(const char *text, int rounds);
