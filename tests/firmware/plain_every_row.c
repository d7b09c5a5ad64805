/* Predicts the rows of a table with a plain C export, and compares each answer, bit for bit, with
 * the command line's. Define STRIDE to take only one row in so many.
 *
 * risk.h comes from `nrbm export --format c99`, and table.h from table.py. */
#include <string.h>

#include "board.h"
#include "risk.h"
#include "table.h"

#ifndef STRIDE
#define STRIDE 1
#endif

static int agrees(size_t at) {
  float values[RISK_COLUMNS], p[RISK_CLASSES];
  uint32_t flags;
  for (int column = 0; column < RISK_COLUMNS; column++) {
    values[column] = table_values[table_cells[at][column]];
  }
  return risk_predict(values, p, &flags) == RISK_OK &&
         memcmp(p, table_answers[at].probabilities, sizeof p) == 0 &&
         risk_decide(p) == table_answers[at].class_index && flags == table_answers[at].flags;
}

int main(void) {
  size_t rows = 0;
  if (risk_self_test() != RISK_OK) {
    board_print("the self-test failed\n");
    return 1;
  }
  for (size_t at = 0; at < sizeof table_cells / sizeof *table_cells; at += STRIDE, rows++) {
    if (!agrees(at)) {
      board_print("another answer for row ");
      board_print_number(at);
      return 1;
    }
  }
  board_print_number(rows);
  board_print(" rows identical\n");
  return 0;
}
