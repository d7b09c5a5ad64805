/* Counts instructions on the emulated Cortex-M4F, when qemu is run with `-icount shift=7`. Each then
 * takes 128 ns of the board's time, and its timer ticks every 40 ns, so the count is exact. */
#ifndef COUNT_H
#define COUNT_H

#include <stdint.h>

#include "board.h"

#define TIMER ((volatile uint32_t *)0x40000000)
enum { TIMER_CONTROL, TIMER_VALUE, TIMER_RELOAD };

/* Sets `count` to the instructions of a statement, with the few that pass its arguments. */
#define INSTRUCTIONS(count, ...)                                                \
  do {                                                                          \
    const uint32_t started = TIMER[TIMER_VALUE];                                \
    __VA_ARGS__;                                                                \
    const uint32_t ticks = started - TIMER[TIMER_VALUE];                        \
    (count) = (uint32_t)((ticks * UINT64_C(40) + 64) / 128) - 1;                \
  } while (0)

static inline void report(const char *name, uint32_t figure) {
  board_print(name);
  board_print(" ");
  board_print_number(figure);
  board_print("\n");
}

/* Starts the timer, and checks it on a loop of known length. */
static inline void start_counting(void) {
  uint32_t count, turns = 50000;
  TIMER[TIMER_RELOAD] = TIMER[TIMER_VALUE] = UINT32_MAX;
  TIMER[TIMER_CONTROL] = 1;
  INSTRUCTIONS(count, __asm__ volatile(".syntax unified; 1: subs %0, #1; bne 1b" : "+l"(turns) : : "cc", "memory"));
  if (count < 100000 || count > 100004) {
    report("100000 instructions were counted as", count);
    board_exit(1);
  }
}

#endif
