/* Prints the features of a row of counts, in which `?` is a blank. */
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

enum { COLUMNS = 12, UNITS = 3 };

int main(int count, char **words) {
  static float scratch[1024];
  CHECK(count == 2 + COLUMNS);

  nrbm_model *model;
  nrbm_value row[COLUMNS];
  float features[UNITS], rebuilt[COLUMNS];
  uint32_t flags;
  OK(nrbm_model_load(words[1], NULL, &model));
  for (int at = 0; at < COLUMNS; at++) row[at] = *words[2 + at] == '?' ? nrbm_missing() : nrbm_number(atof(words[2 + at]));
  OK(nrbm_transform(model, row, COLUMNS, scratch, COUNT(scratch), features, UNITS, &flags, 1));
  OK(nrbm_reconstruct(model, row, COLUMNS, scratch, COUNT(scratch), rebuilt, COLUMNS, &flags, 1));
  for (int unit = 0; unit < UNITS; unit++) printf("%.9g ", features[unit]);
  for (int at = 0; at < COLUMNS; at++) CHECK(rebuilt[at] > 0 && rebuilt[at] < 1);
  OK(nrbm_model_free(model));
  return 0;
}
