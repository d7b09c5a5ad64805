/* An ordinary computer as a board, to try firmware code on it. */
#include <stdio.h>
#include <stdlib.h>

#include "../board.h"

void board_print(const char *text) { fputs(text, stdout); }
void board_exit(int status) { exit(status); }
size_t board_stack_used(void) { return 0; }

void nrbm_on_panic(void) { abort(); }
