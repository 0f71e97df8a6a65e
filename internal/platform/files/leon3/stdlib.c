/* Memory, strings and numbers on LEON3. */
#include "libc.h"
#pragma clang attribute push(__attribute__((weak)), apply_to = function)

void *memcpy(void *to, const void *from, size_t n) {
  size_t i = 0;
  if (((uintptr_t)to | (uintptr_t)from) % 4 == 0)
    for (; i + 4 <= n; i += 4)
      *(unsigned *)((char *)to + i) = *(const unsigned *)((const char *)from + i);
  for (; i < n; i++)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memmove(void *to, const void *from, size_t n) {
  if (to <= from)
    return memcpy(to, from, n);
  while (n--)
    ((char *)to)[n] = ((const char *)from)[n];
  return to;
}

void *memset(void *to, int c, size_t n) {
  size_t i = 0;
  if ((uintptr_t)to % 4 == 0)
    for (; i + 4 <= n; i += 4)
      *(unsigned *)((char *)to + i) = (unsigned char)c * 0x01010101u;
  for (; i < n; i++)
    ((char *)to)[i] = c;
  return to;
}

int memcmp(const void *a, const void *b, size_t n) {
  for (const unsigned char *p = a, *q = b; n--; p++, q++)
    if (*p != *q)
      return *p - *q;
  return 0;
}

void *memchr(const void *in, int c, size_t n) {
  for (const char *p = in; n--; p++)
    if (*p == (char)c)
      return (void *)p;
  return 0;
}

int strncmp(const char *a, const char *b, size_t n) {
  for (; n && *a && *a == *b; n--)
    a++, b++;
  return n ? (unsigned char)*a - (unsigned char)*b : 0;
}

char *strncpy(char *to, const char *from, size_t n) {
  for (size_t i = 0; i < n; i++)
    to[i] = *from ? *from++ : 0;
  return to;
}

size_t strlen(const char *text) { return (char *)memchr(text, 0, SIZE_MAX) - text; }
int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }
char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }
char *strcat(char *to, const char *from) { return strcpy(to + strlen(to), from), to; }
char *strchr(const char *text, int c) { return memchr(text, c, strlen(text) + 1); }
char *stpcpy(char *to, const char *from) { return strcpy(to, from) + strlen(from); }

char *strrchr(const char *text, int c) {
  for (size_t i = strlen(text) + 1; i--;)
    if (text[i] == (char)c)
      return (char *)text + i;
  return 0;
}

char *strstr(const char *text, const char *part) {
  for (size_t n = strlen(part); strncmp(text, part, n); text++)
    if (!*text)
      return 0;
  return (char *)text;
}

int isdigit(int c) { return c >= '0' && c <= '9'; }
int isupper(int c) { return c >= 'A' && c <= 'Z'; }
int islower(int c) { return c >= 'a' && c <= 'z'; }
int isalpha(int c) { return isupper(c) || islower(c); }
int isalnum(int c) { return isalpha(c) || isdigit(c); }
int isxdigit(int c) { return isalnum(c) && tolower(c) <= 'f'; }
int isspace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
int isprint(int c) { return c >= ' ' && c <= '~'; }
int toupper(int c) { return islower(c) ? c - 32 : c; }
int tolower(int c) { return isupper(c) ? c + 32 : c; }

/* It does not detect overflow. */
unsigned long strtoul(const char *text, char **end, int base) {
  const char *at = text;
  unsigned long value = 0;
  while (isspace(*at))
    at++;
  int negative = *at == '-';
  at += negative || *at == '+';
  if ((base == 0 || base == 16) && at[0] == '0' && tolower(at[1]) == 'x' && isxdigit(at[2]))
    base = 16, at += 2;
  else if (base == 0)
    base = *at == '0' ? 8 : 10;
  for (int digit; isalnum(*at) && (digit = isdigit(*at) ? *at - '0' : tolower(*at) - 'a' + 10) < base; text = ++at)
    value = value * base + digit;
  if (end)
    *end = (char *)text;
  return negative ? -value : value;
}

long strtol(const char *text, char **end, int base) { return strtoul(text, end, base); }
long atol(const char *text) { return strtol(text, 0, 10); }
int atoi(const char *text) { return atol(text); }
int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return abs(n); }

static uint64_t seed = 1;
void srand(unsigned n) { seed = n; }
int rand(void) { return (seed = seed * 6364136223846793005u + 1) >> 33; }

/* A block's size is a power of two, and each size has a list of free blocks. */
static struct block { struct block *next; unsigned order; } *unused[32];
extern char __heap_start[], __heap_end[];

void *malloc(size_t n) {
  static char *top = __heap_start;
  unsigned order = 4;
  while (order < 31 && (1u << order) - sizeof(struct block) < n)
    order++;
  struct block *b = unused[order];
  if (b)
    unused[order] = b->next;
  else if (1u << order <= (size_t)(__heap_end - top))
    b = (struct block *)top, b->order = order, top += 1u << order;
  return b ? b + 1 : 0;
}

void free(void *memory) {
  if (memory) {
    struct block *b = (struct block *)memory - 1;
    b->next = unused[b->order], unused[b->order] = b;
  }
}

void *calloc(size_t count, size_t size) {
  void *memory = size && count > SIZE_MAX / size ? 0 : malloc(count * size);
  return memory ? memset(memory, 0, count * size) : 0;
}

void *realloc(void *old, size_t n) {
  size_t room = old ? (1u << ((struct block *)old)[-1].order) - sizeof(struct block) : 0;
  void *memory = old && n <= room ? old : malloc(n);
  if (memory && memory != old)
    memcpy(memory, old, room), free(old);
  return memory;
}

/* Shell's sort, which needs no memory. */
void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  for (size_t gap = count; gap > 1;) {
    gap = gap < 5 ? 1 : gap * 5 / 11;
    for (size_t i = gap; i < count; i++)
      for (size_t j = i; j >= gap; j -= gap) {
        char *b = (char *)items + j * size, *a = b - gap * size;
        if (compare(a, b) <= 0)
          break;
        for (size_t k = 0; k < size; k++) {
          char held = a[k];
          a[k] = b[k], b[k] = held;
        }
      }
  }
}
#pragma clang attribute pop
