/* For tests on the committed models of the synthetic cohort, in the current folder. */
#ifndef COHORT_H
#define COHORT_H

#include "check.h"

enum { AGE, SEX, TSH, WARD, DIAGNOSES, COLUMNS, ROOM = 1024 };

static inline nrbm_model *load(const char *path, const char *kernel) {
  nrbm_model *model;
  OK(nrbm_model_load(path, kernel, &model));
  CHECK(info_of(model).columns == COLUMNS && info_of(model).explain_scratch_len <= ROOM);
  return model;
}

/* A different made-up patient for each number, with nothing unusual. */
static inline void fill_row(nrbm_value *row, unsigned number) {
  static const char *const codes[] = {"I10", "E03.9;I50.1", "N18.3; I10", "E11.9"};
  static const double wards[] = {1, 2, 7};
  row[AGE] = nrbm_number(20 + number % 67);
  row[SEX] = nrbm_text(number % 2 ? "M" : "F");
  row[TSH] = nrbm_number(0.5 + number % 41 / 8.0);
  row[WARD] = nrbm_number(wards[number % 3]);
  row[DIAGNOSES] = nrbm_text(codes[number / 2 % 4]);
}

#endif
