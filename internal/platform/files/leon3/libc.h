/* All of the C library that LEON3 programs get, since none is packaged. Each standard header includes this. */
#ifndef PASSTUNE_LIBC
#define PASSTUNE_LIBC
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct FILE FILE;
#define stdin ((FILE *)1)
#define stdout ((FILE *)2)
#define stderr ((FILE *)3)
#define EOF (-1)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 0x7fffffff
#define M_PI 3.14159265358979323846
#define INFINITY __builtin_inff()
#define isnan __builtin_isnan
#define isinf __builtin_isinf

int printf(const char *, ...), fprintf(FILE *, const char *, ...), sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...);
int vprintf(const char *, va_list), vfprintf(FILE *, const char *, va_list), vsnprintf(char *, size_t, const char *, va_list);
int putchar(int), fputc(int, FILE *), putc(int, FILE *), puts(const char *), fputs(const char *, FILE *), fflush(FILE *);
int getchar(void), fgetc(FILE *), getc(FILE *);
char *fgets(char *, int, FILE *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);

void exit(int) __attribute__((noreturn)), abort(void) __attribute__((noreturn));
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), free(void *), srand(unsigned);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
int abs(int), atoi(const char *), rand(void);
long labs(long), atol(const char *), strtol(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);

void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t), *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
size_t strlen(const char *);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t), *strcat(char *, const char *), *strchr(const char *, int);
char *stpcpy(char *, const char *), *strrchr(const char *, int), *strstr(const char *, const char *);

int isdigit(int), isxdigit(int), isupper(int), islower(int), isalpha(int), isalnum(int), isspace(int), isprint(int), toupper(int), tolower(int);

double sqrt(double), fabs(double), floor(double), ceil(double), sin(double), cos(double), exp(double), log(double), pow(double, double);
float sqrtf(float), fabsf(float), floorf(float), ceilf(float), sinf(float), cosf(float), expf(float), logf(float), powf(float, float);
double exp2(double), ldexp(double, int);
float exp2f(float), ldexpf(float, int);
#ifdef __cplusplus
}
#endif

#ifdef NDEBUG
#define assert(fact) ((void)0)
#else
#define assert(fact) ((fact) ? (void)0 : abort())
#endif
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "lld"
#define PRIu64 "llu"
#define PRIx64 "llx"
#endif
