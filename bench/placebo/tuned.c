/* The workload enters this function and leaves at once. Whatever a recipe does to the
 * rest of it only moves other code about. */
long rarely(const int *values, int count, int wanted) {
  if (count == 0)
    return 0;
  long total = 0;
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      switch (values[j] % 5) {
      case 0: total += values[i] * values[j]; break;
      case 1: total ^= values[i] > wanted ? j : i; break;
      case 3: total -= values[i] / (wanted | 1); break;
      }
  for (int i = 0; i < count; i++)
    total += values[i] > wanted ? values[i] : i * 3;
  return total;
}
