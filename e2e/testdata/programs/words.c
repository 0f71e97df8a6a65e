/* A library with loops and branches, on which a short search finds a gain. */
#ifndef PLACE
#define PLACE
#endif

static int letter(int c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

PLACE int count_words(const char *text, int *lengths, int most) {
  int words = 0;
  for (int i = 0; text[i];) {
    if (!letter(text[i])) {
      i++;
      continue;
    }
    int start = i;
    while (letter(text[i]) || (text[i] == '-' && letter(text[i + 1])))
      i++;
    if (words < most)
      lengths[words] = i - start;
    words++;
  }
  return words;
}

PLACE void sort(int *values, int count) {
  for (int gap = count / 2; gap > 0; gap /= 2)
    for (int i = gap; i < count; i++) {
      int value = values[i], j = i;
      for (; j >= gap && values[j - gap] > value; j -= gap)
        values[j] = values[j - gap];
      values[j] = value;
    }
}

PLACE int distance(const char *a, const char *b) {
  int row[64], m = 0;
  for (; b[m] && m < 63; m++)
    row[m + 1] = m + 1;
  row[0] = 0;
  for (int i = 0; a[i]; i++) {
    int diagonal = row[0]++;
    for (int j = 0; j < m; j++) {
      int best = diagonal + (a[i] != b[j]);
      diagonal = row[j + 1];
      if (row[j] + 1 < best)
        best = row[j] + 1;
      if (diagonal + 1 < best)
        best = diagonal + 1;
      row[j + 1] = best;
    }
  }
  return row[m];
}

PLACE long similarity(const char *text, int length, int width) {
  long total = 0;
  for (int lag = 1; lag < width; lag++)
    for (int i = 0; i + lag * 3 + 5 < length; i++)
      for (int j = 0; j < 3; j++)
        total += text[i + j * lag] * text[i + lag * 3 + 5 - j] + lag * width / 7;
  return total;
}
