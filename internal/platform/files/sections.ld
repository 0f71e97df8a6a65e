/* Follows a target's MEMORY. Stack and heap share what RAM is left, and are in no section. */
ENTRY(_start)
SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text .text.*)
    *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.*)
  } >flash
  .init_array : {
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(.init_array .ctors))
    __init_array_end = .;
  } >flash
  .fini_array : {
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
    KEEP(*(.fini_array))
    __fini_array_end = .;
  } >flash
  .data : ALIGN(8) {
    __data_start = .;
    *(.data .data.* .got .got.*)
    PROVIDE(__global_pointer$ = . + 0x800);
    *(.sdata .sdata.*)
    . = ALIGN(8);
  } >ram AT>flash
  .tdata : ALIGN(8) {
    __tls_base = .;
    *(.tdata .tdata.*)
    __data_end = .;
  } >ram AT>flash
  __data_source = LOADADDR(.data);
  .tbss : { *(.tbss .tbss.*) } >ram
  /* .tbss takes no addresses of its own, so .bss begins with room for it. */
  .bss (NOLOAD) : {
    . += SIZEOF(.tbss) + 8;
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(8);
    __bss_end = .;
  } >ram AT>ram
  __bss_start = __data_end;
  __arm32_tls_tcb_offset = MAX(8, MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)));
  __heap_start = __bss_end;
  __stack = ORIGIN(ram) + LENGTH(ram);
  __heap_end = __stack - LENGTH(ram) / 8;
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab .ARM.extab.* .eh_frame) }
}
