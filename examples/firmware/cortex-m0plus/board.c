/* It starts as a Cortex-M4F does, with no floating-point unit to switch on. */
#include "../cortex-m4f/board.c"
