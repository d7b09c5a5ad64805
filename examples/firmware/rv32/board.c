#include <stdint.h>

void semihost(uint32_t operation, const void *argument) {
  register uint32_t a0 __asm__("a0") = operation;
  register const void *a1 __asm__("a1") = argument;
  /* The debugger looks for these three instructions, uncompressed and within one page. */
  __asm__ volatile(".balign 16; .option push; .option norvc\n"
                   "slli zero, zero, 31; ebreak; srai zero, zero, 7\n"
                   ".option pop"
                   : "+r"(a0)
                   : "r"(a1)
                   : "memory");
}

__asm__(".pushsection .start, \"ax\"; .option push; .option arch, +zicsr\n"
        ".globl reset\n"
        "reset: la sp, stack_top; la t0, trap; csrw mtvec, t0; tail board_start\n"
        ".balign 4\n"
        "trap: tail board_fault\n"
        ".option pop; .popsection");
