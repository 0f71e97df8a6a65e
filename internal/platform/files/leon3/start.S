/* Start-up code for LEON3, which has eight register windows. */
#define WINDOWS 8
  .section .vectors, "ax"
  .balign 4096
  .macro trap handler, count=1
  .rept \count
  b \handler
  rd %wim, %l3
  nop
  nop
  .endr
  .endm
  .global _start
_start:
  trap reset
  trap fault, 4
  trap overflow
  trap underflow
  trap fault, 249

  .text
reset:
  set _start, %g1
  wr %g1, %tbr
  wr %g0, 2, %wim
  set 0x1fe0, %g1 /* FPU on, interrupts masked, supervisor, traps on, window 0 */
  wr %g1, %psr
  nop
  nop
  nop
  set __stack - 96, %sp
  call passtune_boot
  mov %g0, %fp

/* Any other trap ends the program as a segmentation fault would. */
fault:
  rd %psr, %l0
  wr %g0, %wim
  wr %l0, 0x20, %psr
  set __stack - 96, %sp
  call _exit
  mov 139, %o0

/* Moves the oldest window to its stack frame. */
overflow:
  mov %g1, %l7
  srl %l3, 1, %g1
  sll %l3, WINDOWS - 1, %l4
  or %l4, %g1, %g1
  save
  wr %g1, %wim
  std %l0, [%sp]
  std %l2, [%sp + 8]
  std %l4, [%sp + 16]
  std %l6, [%sp + 24]
  std %i0, [%sp + 32]
  std %i2, [%sp + 40]
  std %i4, [%sp + 48]
  std %i6, [%sp + 56]
  restore
  mov %l7, %g1
  jmp %l1
  rett %l2

/* Brings it back. */
underflow:
  sll %l3, 1, %l4
  srl %l3, WINDOWS - 1, %l5
  or %l5, %l4, %l5
  wr %l5, %wim
  nop
  nop
  nop
  restore
  restore
  ldd [%sp], %l0
  ldd [%sp + 8], %l2
  ldd [%sp + 16], %l4
  ldd [%sp + 24], %l6
  ldd [%sp + 32], %i0
  ldd [%sp + 40], %i2
  ldd [%sp + 48], %i4
  ldd [%sp + 56], %i6
  save
  save
  jmp %l1
  rett %l2

  .section .note.GNU-stack, "", @progbits
