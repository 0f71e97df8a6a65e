// Compiles a tiny postfix language to bytecode and interprets it.
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum op { ADD, MUL, SUB, XOR, SHR, MOD, DUP, STORE, LOOP, PUSH, LOAD, HALT };
typedef struct { enum op op; uint32_t arg; } Insn;
typedef struct { uint32_t stack[16], vars[26]; int depth; long steps; } Vm;

static void push(Vm *vm, uint32_t v) { vm->stack[vm->depth++] = v; }
static uint32_t pop(Vm *vm) { return vm->stack[--vm->depth]; }

static uint32_t read_number(const char **text) {
    uint32_t n = 0;
    while (isdigit((unsigned char)**text))
        n = n * 10 + (uint32_t)(*(*text)++ - '0');
    return n;
}

void compile(const char *s, Insn *code) {
    static const char symbols[] = "+*-^>%:=]";
    uint32_t n = 0, loop_start = 0;
    while (*s) {
        if (isdigit((unsigned char)*s)) {
            code[n++] = (Insn){PUSH, read_number(&s)};
            continue;
        }
        char c = *s++;
        if (c == '[') loop_start = n;
        else if (c == '=') code[n++] = (Insn){STORE, (uint32_t)(*s++ - 'a')};
        else if (islower((unsigned char)c)) code[n++] = (Insn){LOAD, (uint32_t)(c - 'a')};
        else if (c != ' ') code[n++] = (Insn){(enum op)(strchr(symbols, c) - symbols), loop_start};
    }
    code[n] = (Insn){HALT, 0};
}

static uint32_t arithmetic(enum op op, uint32_t a, uint32_t b) {
    switch (op) {
    case ADD: return a + b;
    case MUL: return a * b;
    case SUB: return a - b;
    case XOR: return a ^ b;
    case SHR: return a >> (b & 31);
    default: return b ? a % b : 0;
    }
}

void execute(Vm *vm, const Insn *code) {
    for (const Insn *pc = code;; vm->steps++) {
        Insn in = *pc++;
        switch (in.op) {
        case HALT: return;
        case PUSH: push(vm, in.arg); break;
        case LOAD: push(vm, vm->vars[in.arg]); break;
        case STORE: vm->vars[in.arg] = pop(vm); break;
        case DUP: push(vm, vm->stack[vm->depth - 1]); break;
        case LOOP: if (pop(vm)) pc = code + in.arg; break;
        default: {
            uint32_t b = pop(vm), a = pop(vm);
            push(vm, arithmetic(in.op, a, b));
        }
        }
    }
}

uint32_t snapshot(const Vm *vm) {
    uint32_t h = 0;
    for (int i = 0; i < 26; i++)
        h = h * 131 + vm->vars[i];
    return h;
}

int main(int argc, char **argv) {
    static const char *const scripts[] = {
        "30=i [a b+ b=a =b i1-:=i]",
        "20=i [x 40503* 7+ :11>^ =x i1-:=i]",
        "s 15% 5+=i [p:* x+ 65521% =p i1-:=i]",
    };
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    Vm vm = {.vars = {1, 1}};
    Insn code[64];
    for (int r = 0; r < 800 * scale; r++) {
        compile(scripts[r % 3], code);
        execute(&vm, code);
        vm.vars['s' - 'a'] = snapshot(&vm);
    }
    printf("steps %ld\nstate %08x\n", vm.steps, snapshot(&vm));
    return 0;
}
