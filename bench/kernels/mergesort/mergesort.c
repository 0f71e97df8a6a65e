#include <string.h>

/* Sorts values[0..count), using as much room at spare. */
void merge_sort(int *values, int *spare, int count) {
  if (count < 2)
    return;
  int middle = count / 2, left = 0, right = middle, out = 0;
  merge_sort(values, spare, middle);
  merge_sort(values + middle, spare, count - middle);
  while (left < middle && right < count) {
    if (values[left] <= values[right])
      spare[out++] = values[left++];
    else
      spare[out++] = values[right++];
  }
  while (left < middle)
    spare[out++] = values[left++];
  memcpy(values, spare, out * sizeof *values);
}

/* Returns the index of the first value that is not below key. */
int lower_bound(const int *values, int count, int key) {
  int low = 0, high = count;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (values[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
