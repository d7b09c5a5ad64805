#include <stdint.h>

extern uint32_t stack_top[];
void board_start(void);
void board_fault(void);

void semihost(uint32_t operation, const void *argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void reset(void) {
#ifdef __ARM_FP
  /* The floating-point unit must be on before any code that uses it. */
  *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20;
  __asm__ volatile("dsb; isb" ::: "memory");
#endif
  board_start();
}

__attribute__((section(".start"), used)) static const struct {
  uint32_t *stack;
  void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, board_fault, board_fault};
