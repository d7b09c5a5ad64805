/* What the bare-metal boards share: start-up, the stack gauge, and output by semihosting. */
#include <stdint.h>
#include <string.h>

#include "board.h"

#define PAINT 0xC5C5C5C5u

enum { SEMIHOST_WRITE = 0x04, SEMIHOST_EXIT = 0x20, APPLICATION_EXIT = 0x20026 };

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[];
extern uint32_t stack_limit[], stack_top[];

int main(void);
void semihost(uint32_t operation, const void *argument);

void board_print(const char *text) { semihost(SEMIHOST_WRITE, text); }

void board_exit(int status) {
  const uint32_t reason[] = {APPLICATION_EXIT, (uint32_t)status};
  for (;;) semihost(SEMIHOST_EXIT, reason);
}

size_t board_stack_used(void) {
  const volatile uint32_t *word = stack_limit;
  while (*word == PAINT) word++;
  return (size_t)((uintptr_t)stack_top - (uintptr_t)word);
}

/* A device would enter its safe state here. Firmware that only opens, tests and predicts can leave
 * this out, and then the link fails if the library has any path to it. */
#ifndef NO_PANIC_PATH
void nrbm_on_panic(void) {
  board_print("nrbm failed one of its own checks\n");
  board_exit(98);
}
#endif

void board_fault(void) {
  board_print("processor fault\n");
  board_exit(99);
}

void board_start(void) {
  /* The paint stops well short of this function's own frame. */
  const uintptr_t in_use = (uintptr_t)__builtin_frame_address(0) - 64;
  for (volatile uint32_t *word = stack_limit; (uintptr_t)word < in_use; word++) *word = PAINT;
  memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
  memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
  board_exit(main());
}
