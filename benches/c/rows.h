/* A clock, and synthetic rows that are too many and too varied for the branch predictor to learn. */
#ifndef ROWS_H
#define ROWS_H

#include <nrbm.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MISSING_PERCENT = 5 };

static void expect_success(nrbm_status status) {
  if (status == NRBM_OK) return;
  fprintf(stderr, "%s\n", nrbm_status_message(status));
  exit(1);
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e6 * (double)(now.tv_sec % 100000) + 1e-3 * (double)now.tv_nsec;
}

static nrbm_value random_value(const nrbm_model *model, size_t index) {
  nrbm_column_info column = {.size = sizeof column};
  expect_success(nrbm_model_get_column(model, index, &column));
  if (column.levels != 0) return nrbm_level((uint32_t)((size_t)rand() % column.levels));
  if (rand() % 100 < MISSING_PERCENT) return nrbm_missing();
  return nrbm_number(column.low + (column.high - column.low) * (rand() / (double)RAND_MAX));
}

static nrbm_value *random_rows(const nrbm_model *model, size_t count, size_t columns) {
  nrbm_value *rows = calloc(count * columns, sizeof *rows);
  for (size_t at = 0; rows != NULL && at < count * columns; at++) rows[at] = random_value(model, at % columns);
  return rows;
}

#endif
