/* Start-up code for Cortex-M and RV32. Any exception ends the program as a segmentation fault would. */
#include <unistd.h>

extern char __data_source[], __data_start[], __data_end[], __bss_start[], __bss_end[], __tls_base[], __stack[];
extern void (*const __init_array_start[])(void), (*const __init_array_end[])(void);
int main(void);
void _set_tls(void *);
void *__dso_handle;

__attribute__((used, aligned(4))) static void fault(void) { _exit(139); }

__attribute__((used)) static void boot(void) {
  const char *from = __data_source;
  for (volatile char *to = __data_start; to < __data_end;)
    *to++ = *from++;
  for (volatile char *to = __bss_start; to < __bss_end;)
    *to++ = 0;
  _set_tls(__tls_base);
  for (void (*const *constructor)(void) = __init_array_start; constructor < __init_array_end; constructor++)
    (*constructor)();
  main();
}

#ifdef __arm__
void _start(void) {
#ifdef __ARM_FP
  *(volatile unsigned *)0xe000ed88 = 0xf << 20; /* CPACR: switch the FPU on */
  __asm__ volatile("dsb; isb" ::: "memory");
#endif
  boot();
}

/* The faults that are not enabled become hard faults. */
__attribute__((used, section(".vectors"))) static const void *const vectors[] = {__stack, _start, fault, fault};
#else
__attribute__((naked, section(".vectors"))) void _start(void) {
  __asm__(".option push\n.option norelax\n.option arch, +zicsr\n"
          "la gp, __global_pointer$\nla sp, __stack\nla t0, fault\ncsrw mtvec, t0\n"
#ifdef __riscv_flen
          "li t0, 0x2000\ncsrs mstatus, t0\n"
#endif
          ".option pop\ntail boot");
}
#endif
