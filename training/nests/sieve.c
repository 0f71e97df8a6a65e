// Sieves primes, and tabulates partitions and sums of divisors.
#include "nests.h"

int primes(char *crossed, int n) {
    int count = 0;
    for (int i = 2; i < n; i++) {
        if (crossed[i])
            continue;
        count++;
        for (int j = 2 * i; j < n; j += i)
            crossed[j] = 1;
    }
    return count;
}

static void divisors(unsigned *sums, unsigned n) {
    for (unsigned d = 1; d < n; d++)
        for (unsigned k = 1; d * k < n; k++)
            sums[d * k] += d;
}

static long partitions(long *ways, int n, long modulus) {
    ways[0] = 1;
    for (int part = 1; part <= n; part++)
        for (int total = part; total <= n; total++)
            ways[total] = (ways[total] + ways[total - part]) % modulus;
    return ways[n];
}

int main(int argc, char **argv) {
    int n = SIZE(30000), perfect = 0;
    unsigned *sums = ARRAY(unsigned, n);
    divisors(sums, n);
    for (int i = 1; i < n; i++)
        perfect += sums[i] == 2u * i;
    printf("%d %d %ld\n", primes(ARRAY(char, 4 * n), 4 * n), perfect, partitions(ARRAY(long, n), n / 40, 1000003));
}
