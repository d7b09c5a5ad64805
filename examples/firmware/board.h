/* The little that the firmware needs from a board. Each folder here is one board. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>

void board_print(const char *text);
void board_exit(int status);

/* The deepest that the stack has been, in bytes. It is 0 where that is not measured. */
size_t board_stack_used(void);

static inline void board_print_number(unsigned long number) {
  char digits[24], *first = digits + sizeof digits - 1;
  *first = '\0';
  do {
    *--first = (char)('0' + number % 10);
  } while ((number /= 10) != 0);
  board_print(first);
}

#endif
