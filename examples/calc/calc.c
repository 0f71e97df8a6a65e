/* A calculator with variables: it compiles each line to bytecode and runs it. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum op { PUSH, LOAD, STORE, NEGATE, ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, POWER };
enum { MAX_CODE = 128, MAX_NAMES = 32, MAX_NAME = 15 };

struct compiler {
  const char *at, *error;
  struct { enum op op; long operand; } code[MAX_CODE];
  int length;
};

static struct { char name[MAX_NAME + 1]; long value; } variables[MAX_NAMES];
static int variable_count;

static void fail(struct compiler *c, const char *message) {
  if (!c->error)
    c->error = message;
}

static void emit(struct compiler *c, enum op op, long operand) {
  if (c->length == MAX_CODE) {
    fail(c, "expression too long");
    return;
  }
  c->code[c->length].op = op;
  c->code[c->length++].operand = operand;
}

static int peek(struct compiler *c) {
  while (isspace((unsigned char)*c->at))
    c->at++;
  return (unsigned char)*c->at;
}

static int accept(struct compiler *c, int symbol) {
  if (peek(c) != symbol)
    return 0;
  c->at++;
  return 1;
}

static int variable(struct compiler *c) {
  char name[MAX_NAME + 1] = {0};
  for (int n = 0; isalnum((unsigned char)*c->at); c->at++)
    if (n < MAX_NAME)
      name[n++] = *c->at;
  for (int i = 0; i < variable_count; i++)
    if (strcmp(variables[i].name, name) == 0)
      return i;
  if (variable_count == MAX_NAMES) {
    fail(c, "too many variables");
    return 0;
  }
  strcpy(variables[variable_count].name, name);
  return variable_count++;
}

static void sum(struct compiler *c);

static void factor(struct compiler *c) {
  if (accept(c, '-')) {
    factor(c);
    emit(c, NEGATE, 0);
    return;
  }
  if (accept(c, '(')) {
    sum(c);
    if (!accept(c, ')'))
      fail(c, "missing )");
  } else if (isdigit(peek(c))) {
    char *end;
    emit(c, PUSH, strtol(c->at, &end, 0));
    c->at = end;
  } else if (isalpha(peek(c))) {
    int index = variable(c), assigned = accept(c, '=');
    if (assigned)
      sum(c);
    emit(c, assigned ? STORE : LOAD, index);
  } else {
    fail(c, "expected a number, a name or (");
  }
  if (accept(c, '^')) {
    factor(c);
    emit(c, POWER, 0);
  }
}

static void product(struct compiler *c) {
  factor(c);
  for (int symbol; (symbol = peek(c)) && strchr("*/%", symbol);) {
    c->at++;
    factor(c);
    emit(c, symbol == '*' ? MULTIPLY : symbol == '/' ? DIVIDE : REMAINDER, 0);
  }
}

static void sum(struct compiler *c) {
  product(c);
  for (int symbol; (symbol = peek(c)) == '+' || symbol == '-';) {
    c->at++;
    product(c);
    emit(c, symbol == '+' ? ADD : SUBTRACT, 0);
  }
}

static unsigned long power(unsigned long base, long exponent) {
  unsigned long result = 1;
  for (; exponent > 0; exponent /= 2, base *= base)
    if (exponent % 2)
      result *= base;
  return result;
}

/* Arithmetic wraps around, so it is done on unsigned values. */
static long run(struct compiler *c) {
  unsigned long stack[MAX_CODE], *top = stack;
  for (int i = 0; i < c->length; i++) {
    long operand = c->code[i].operand;
    if (c->code[i].op >= ADD)
      operand = (long)*--top;
    switch (c->code[i].op) {
    case PUSH: *top++ = operand; break;
    case LOAD: *top++ = variables[operand].value; break;
    case STORE: variables[operand].value = (long)top[-1]; break;
    case NEGATE: top[-1] = -top[-1]; break;
    case ADD: top[-1] += operand; break;
    case SUBTRACT: top[-1] -= operand; break;
    case MULTIPLY: top[-1] *= operand; break;
    case POWER: top[-1] = power(top[-1], operand); break;
    case DIVIDE:
    case REMAINDER:
      if (operand <= 0) {
        fail(c, "the divisor must be positive");
        return 0;
      }
      top[-1] = c->code[i].op == DIVIDE ? (long)top[-1] / operand : (long)top[-1] % operand;
    }
  }
  return (long)stack[0];
}

int main(void) {
  for (char line[256]; fgets(line, sizeof line, stdin);) {
    struct compiler c = {.at = line};
    sum(&c);
    if (peek(&c))
      fail(&c, "unexpected text");
    long value = c.error ? 0 : run(&c);
    if (c.error)
      printf("error at column %d: %s\n", (int)(c.at - line) + 1, c.error);
    else
      printf("%ld\n", value);
  }
  return 0;
}
