/* Constants, the model among them, stay in flash. There is no heap. */
ENTRY(reset)
SECTIONS {
  .text : { KEEP(*(.start)) *(.text .text.*) *(.rodata .rodata.* .srodata .srodata.*) } > FLASH
  .data : ALIGN(8) {
    data_start = .;
    *(.data .data.* .sdata .sdata.*)
    data_end = .;
  } > RAM AT > FLASH
  data_image = LOADADDR(.data);
  .bss (NOLOAD) : ALIGN(8) {
    bss_start = .;
    *(.bss .bss.* .sbss .sbss.* COMMON)
    bss_end = .;
  } > RAM
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
  stack_limit = stack_top - 32K;
  ASSERT(bss_end <= stack_limit, "no room is left for the stack")
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame*) }
}
