/* Assertions that need no C library, so that a test runs on firmware as it does on a server. */
#ifndef CHECK_H
#define CHECK_H

#include <nrbm.h>
#include <string.h>

#include "board.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, "a check failed"))
#define EXPECT(status, call) expect(status, call, __FILE__, __LINE__)
#define OK(call) EXPECT(NRBM_OK, call)

/* Outputs are filled with this byte, which a refused call must leave in place. */
#define UNTOUCHED 0x5A

static inline void fail(const char *file, unsigned long line, const char *why) {
  board_print(file);
  board_print(":");
  board_print_number(line);
  board_print(": ");
  board_print(why);
  board_print("\n");
  board_exit(1);
}

static inline void expect(nrbm_status wanted, nrbm_status found, const char *file, int line) {
  if (found != wanted) fail(file, (unsigned long)line, nrbm_status_message(found));
}

static inline int untouched(const void *output, size_t bytes) {
  while (bytes > 0 && ((const unsigned char *)output)[bytes - 1] == UNTOUCHED) bytes--;
  return bytes == 0;
}

static inline nrbm_model_info info_of(const nrbm_model *model) {
  nrbm_model_info info = {.size = sizeof info};
  OK(nrbm_model_get_info(model, &info));
  return info;
}

#endif
