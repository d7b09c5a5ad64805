/* Prints the bits of the risk for each argument, which is the text of a model's one column. */
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

enum { MOST_ROWS = 32 };

int main(int count, char **arguments) {
  nrbm_model *model;
  OK(nrbm_model_load(arguments[1], NULL, &model));
  const size_t length = info_of(model).scratch_len, rows = (size_t)count - 2;
  float *scratch = malloc(length * sizeof *scratch), alone[2], together[2 * MOST_ROWS];
  nrbm_value values[MOST_ROWS];
  nrbm_prediction predictions[MOST_ROWS];
  CHECK(rows <= MOST_ROWS);
  for (size_t row = 0; row < rows; row++) values[row] = nrbm_text(arguments[row + 2]);
  OK(nrbm_predict(model, values, rows, scratch, length, together, 2 * rows, predictions, rows));
  for (size_t row = 0; row < rows; row++) {
    uint32_t bits;
    OK(nrbm_predict(model, values + row, 1, scratch, length, alone, 2, predictions, 1));
    CHECK(memcmp(alone, together + 2 * row, sizeof alone) == 0);
    memcpy(&bits, alone + 1, sizeof bits);
    printf("%lu\n", (unsigned long)bits);
  }
  free(scratch);
  OK(nrbm_model_free(model));
  return 0;
}
