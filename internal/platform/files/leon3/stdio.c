/* Input and output on LEON3. Both output streams go to the UART. */
#include "libc.h"
#pragma clang attribute push(__attribute__((weak)), apply_to = function)

/* The simulator puts the length of standard input here, then the arguments, and that input after 1,024 bytes. */
extern const struct { uint64_t length; char arguments[1016], text[]; } __stack;
extern char __data_source[], __data_start[], __data_end[], __bss_start[], __bss_end[];
extern void (*const __init_array_start[])(void), (*const __init_array_end[])(void);
int main(void);

void passtune_boot(void) {
  memcpy(__data_start, __data_source, __data_end - __data_start);
  memset(__bss_start, 0, __bss_end - __bss_start);
  for (void (*const *constructor)(void) = __init_array_start; constructor < __init_array_end; constructor++)
    (*constructor)();
  main();
}

void passtune_arguments(char *text, unsigned room) { strcpy(text, __stack.arguments); }

int putchar(int c) {
  volatile unsigned *uart = (unsigned *)0x80000100; /* data, status, control */
  while (!(uart[1] & 4))
    ;
  return uart[0] = (unsigned char)c;
}

/* There is no other way to tell the status than to print it. "ta 0" stops the machine. */
__attribute__((noreturn)) void _exit(int status) {
  if (status &= 255) {
    fputs("\n\4exit status ", stderr);
    for (int place = 100; place; place /= 10)
      putchar('0' + status / place % 10);
  }
  for (;;)
    __asm__ volatile("rd %%psr, %%g1; andn %%g1, 0x20, %%g1; wr %%g1, %%psr; nop; nop; nop; ta 0" ::: "g1");
}

void exit(int status) { _exit(status); }
void abort(void) { _exit(134); }

int fputc(int c, FILE *file) { return putchar(c); }
int putc(int c, FILE *file) { return putchar(c); }
int fflush(FILE *file) { return 0; }
int fputs(const char *text, FILE *file) { return fwrite(text, 1, strlen(text), file); }
int puts(const char *text) { return fputs(text, stdout), putchar('\n'); }

size_t fwrite(const void *from, size_t size, size_t count, FILE *file) {
  for (size_t i = 0; i < size * count; i++)
    putchar(((const char *)from)[i]);
  return count;
}

int getchar(void) {
  static unsigned at;
  return at < __stack.length ? (unsigned char)__stack.text[at++] : EOF;
}

int fgetc(FILE *file) { return getchar(); }
int getc(FILE *file) { return getchar(); }

char *fgets(char *line, int room, FILE *file) {
  int n = 0, c = 0;
  while (n + 1 < room && c != '\n' && (c = getchar()) != EOF)
    line[n++] = c;
  if (n > 0)
    line[n] = 0;
  return n ? line : 0;
}

size_t fread(void *to, size_t size, size_t count, FILE *file) {
  size_t n = 0;
  for (int c; n < size * count && (c = getchar()) != EOF;)
    ((char *)to)[n++] = c;
  return size ? n / size : 0;
}
#pragma clang attribute pop

/* Where formatted text goes: to the UART if there is no buffer. */
struct sink { char *buffer; size_t room, count; };

static void emit(struct sink *to, int c, int times) {
  for (; times > 0; times--, to->count++)
    if (to->room == SIZE_MAX && !to->buffer)
      putchar(c);
    else if (to->count + 1 < to->room)
      to->buffer[to->count] = c;
}

static char *digits(char *at, uint64_t value, unsigned base, int least, int upper) {
  if (value >= base || least > 1)
    at = digits(at, value / base, base, least - 1, upper);
  *at = "0123456789abcdef0123456789ABCDEF"[value % base + 16 * upper];
  return at + 1;
}

/* Right to about 15 digits. From 1e18 on, %f has an exponent too. */
static char *decimal(char *at, double value, char form, int places) {
  if (isnan(value) || isinf(value))
    return strcpy(at, isnan(value) ? "nan" : "inf") + 3;
  int exponent = 0, general = form == 'g';
  double lead = value, unit = 1;
  for (; lead >= 10; exponent++)
    lead /= 10;
  for (; lead > 0 && lead < 1; exponent--)
    lead *= 10;
  if (general) {
    places += !places;
    form = exponent < -4 || exponent >= places ? 'e' : 'f';
    places -= 1 + (form == 'f' ? exponent : 0);
  }
  if (form == 'e' || exponent >= 18)
    form = 'e', value = lead;
  places = places > 18 ? 18 : places;
  for (int i = 0; i < places; i++)
    unit *= 10;
  uint64_t whole = value, part = (value - whole) * unit;
  double rest = (value - whole) * unit - part;
  if ((rest > 0.5 || (rest == 0.5 && (places ? part : whole) % 2)) && ++part >= unit)
    part = 0, whole++;
  if (form == 'e' && whole == 10)
    whole = 1, exponent++;
  for (; general && places && part % 10 == 0; places--)
    part /= 10;
  at = digits(at, whole, 10, 1, 0);
  if (places)
    *at = '.', at = digits(at + 1, part, 10, places, 0);
  if (form == 'e')
    *at++ = 'e', *at++ = exponent < 0 ? '-' : '+', at = digits(at, abs(exponent), 10, 2, 0);
  return at;
}

static int number(const char **format, va_list *list) {
  return **format == '*' ? (++*format, va_arg(*list, int)) : strtol(*format, (char **)format, 10);
}

static int format_to(struct sink to, const char *format, va_list list) {
  for (; *format; format++) {
    if (*format != '%') {
      emit(&to, *format, 1);
      continue;
    }
    int left = 0, zeros = 0, sign = 0, prefixed = 0, longs = 0, shorts = 0, precision = -1;
    while (*++format && strchr("-0+ #", *format))
      left |= *format == '-', zeros |= *format == '0', prefixed |= *format == '#', sign = strchr("+ ", *format) ? *format : sign;
    int width = number(&format, &list);
    if (width < 0)
      left = 1, width = -width;
    if (*format == '.')
      format++, precision = number(&format, &list);
    for (; *format && strchr("hlztj", *format); format++)
      shorts += *format == 'h', longs += (*format == 'l') + 2 * (*format == 'j');
    char text[72], *start = text, *end = text, form = *format, mark[3] = {0};
    if (form == 's') {
      for (end = start = va_arg(list, char *); end - start != precision && *end;)
        end++;
    } else if (form == 'c' || form == '%') {
      *end++ = form == '%' ? '%' : va_arg(list, int);
    } else if (form && strchr("feg", tolower(form))) {
      double value = va_arg(list, double);
      mark[0] = __builtin_signbit(value) ? '-' : sign;
      end = decimal(text, fabs(value), tolower(form), precision < 0 ? 6 : precision);
    } else if (form && strchr("diuoxXp", form)) {
      int drop = longs > 1 ? 0 : shorts ? 40 + 8 * shorts : 32;
      uint64_t value = (longs > 1 ? va_arg(list, uint64_t) : va_arg(list, unsigned)) << drop;
      if (form == 'd' || form == 'i') {
        int64_t whole = (int64_t)value >> drop;
        mark[0] = whole < 0 ? '-' : sign, value = whole < 0 ? -(uint64_t)whole : whole;
      } else if ((value >>= drop) && (prefixed || form == 'p')) {
        mark[0] = '0', mark[1] = form == 'o' ? 0 : form == 'X' ? 'X' : 'x';
      }
      end = digits(text, value, form == 'o' ? 8 : strchr("xXp", form) ? 16 : 10, precision > 64 ? 64 : precision, form == 'X');
    } else {
      abort(); /* output that hid a value would check nothing */
    }
    int gap = width - (end - start) - strlen(mark);
    emit(&to, ' ', left || zeros ? 0 : gap);
    for (char *c = mark; *c; c++)
      emit(&to, *c, 1);
    emit(&to, '0', zeros && !left ? gap : 0);
    while (start < end)
      emit(&to, *start++, 1);
    emit(&to, ' ', left ? gap : 0);
  }
  if (to.buffer && to.room)
    to.buffer[to.count < to.room ? to.count : to.room - 1] = 0;
  return to.count;
}

#define FORMAT(buffer, room) { va_list list; va_start(list, format); return format_to((struct sink){buffer, room}, format, list); }
#pragma clang attribute push(__attribute__((weak)), apply_to = function)
int printf(const char *format, ...) FORMAT(0, SIZE_MAX)
int fprintf(FILE *file, const char *format, ...) FORMAT(0, SIZE_MAX)
int sprintf(char *buffer, const char *format, ...) FORMAT(buffer, SIZE_MAX)
int snprintf(char *buffer, size_t room, const char *format, ...) FORMAT(buffer, room)
int vsnprintf(char *buffer, size_t room, const char *format, va_list list) { return format_to((struct sink){buffer, room}, format, list); }
int vprintf(const char *format, va_list list) { return vsnprintf(0, SIZE_MAX, format, list); }
int vfprintf(FILE *file, const char *format, va_list list) { return vprintf(format, list); }
#pragma clang attribute pop
