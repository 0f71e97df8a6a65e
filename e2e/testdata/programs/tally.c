/* Reads numbers, and writes what it finds as it goes: to standard output, to a log, and to
 * a file that gets its name last. It reads in small steps, so that files move under the faults. */
#include <stdio.h>
#include <stdlib.h>

static double mean(const int *numbers, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += numbers[i];
  return sum / count;
}

int main(int argc, char **argv) {
  FILE *in = argc > 1 ? fopen(argv[1], "r") : stdin, *log = fopen("log.txt", "w"), *draft = fopen("draft", "w");
  int *numbers = malloc(64 * sizeof *numbers), count = 0, largest = 0;
  setvbuf(in, NULL, _IONBF, 0);
  while (count < 64 && fscanf(in, "%d", &numbers[count]) == 1) {
    if (numbers[count] > largest)
      largest = numbers[count];
    count++;
    printf("%.6f\n", mean(numbers, count));
    fprintf(log, "%d\n", largest);
    fprintf(draft, "%d\n", count);
    fflush(NULL);
  }
  fclose(draft);
  return rename("draft", "counts.txt");
}
