// Multiplies long integers and sums the decimal digits of the results.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { int used; uint32_t limb[128]; } Big;

static void trim(Big *a) {
    while (a->used > 0 && a->limb[a->used - 1] == 0)
        a->used--;
}

void big_scale(Big *a, uint32_t k) {
    uint64_t carry = 0;
    for (int i = 0; i < a->used; i++, carry >>= 32) {
        carry += (uint64_t)a->limb[i] * k;
        a->limb[i] = (uint32_t)carry;
    }
    if (carry)
        a->limb[a->used++] = (uint32_t)carry;
}

void big_add(Big *a, const Big *b) {
    uint64_t carry = 0;
    int i;
    for (i = 0; i < a->used || i < b->used || carry; i++, carry >>= 32) {
        if (i < a->used) carry += a->limb[i];
        if (i < b->used) carry += b->limb[i];
        a->limb[i] = (uint32_t)carry;
    }
    a->used = i;
}

void big_multiply(Big *out, const Big *a, const Big *b) {
    out->used = a->used + b->used;
    memset(out->limb, 0, (size_t)out->used * sizeof out->limb[0]);
    for (int i = 0; i < a->used; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < b->used; j++, carry >>= 32) {
            carry += (uint64_t)a->limb[i] * b->limb[j] + out->limb[i + j];
            out->limb[i + j] = (uint32_t)carry;
        }
        out->limb[i + b->used] = (uint32_t)carry;
    }
    trim(out);
}

static uint32_t big_divide(Big *a, uint32_t divisor) {
    uint64_t rest = 0;
    for (int i = a->used; i-- > 0;) {
        rest = rest << 32 | a->limb[i];
        a->limb[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    trim(a);
    return (uint32_t)rest;
}

static Big fibonacci(unsigned n) {
    Big pair[2] = {{1, {1}}, {1, {1}}};
    for (unsigned i = 0; i < n; i++)
        big_add(&pair[i & 1], &pair[~i & 1]);
    return pair[n & 1];
}

unsigned digit_sum(Big a) {
    unsigned sum = 0;
    while (a.used)
        for (uint32_t group = big_divide(&a, 1000000000); group; group /= 10)
            sum += group % 10;
    return sum;
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    unsigned digits = 0, low = 0;
    for (int r = 0; r < 45 * scale; r++) {
        Big factorial = {1, {1}}, fib = fibonacci(400 + digits % 200), product;
        for (uint32_t k = 2; k < 200 + digits % 61; k++)
            big_scale(&factorial, k);
        big_multiply(&product, &factorial, &fib);
        digits += digit_sum(product) + 1;
        low ^= product.limb[product.used / 2];
    }
    printf("digits %u\nlimbs %08x\n", digits, low);
    return 0;
}
