/* Times nrbm_predict on single raw rows, each call on its own, and prints the result as JSON.
 *   latency MODEL.nrbm [KERNEL]
 * The rows are synthetic, and too many and too varied for the branch predictor to learn. */
#define _POSIX_C_SOURCE 200809L
#include <nrbm.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 3772, PASSES = 50, CALLS = ROWS * PASSES, MISSING_PERCENT = 5 };

static double times[CALLS];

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

static int ascending(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static nrbm_value random_value(const nrbm_model *model, size_t index) {
  nrbm_column_info column = {.size = sizeof column};
  expect_success(nrbm_model_get_column(model, index, &column));
  if (column.levels != 0) return nrbm_level((uint32_t)((size_t)rand() % column.levels));
  if (rand() % 100 < MISSING_PERCENT) return nrbm_missing();
  return nrbm_number(column.low + (column.high - column.low) * (rand() / (double)RAND_MAX));
}

int main(int argc, char **argv) {
  if (argc < 2) return fputs("usage: latency MODEL.nrbm [KERNEL]\n", stderr), 2;
  nrbm_model *model;
  nrbm_model_info info = {.size = sizeof info};
  expect_success(nrbm_model_load(argv[1], argv[2], &model));
  expect_success(nrbm_model_get_info(model, &info));
  nrbm_value *rows = calloc(ROWS * info.columns, sizeof *rows);
  float *scratch = calloc(info.scratch_len + info.classes, sizeof *scratch);
  if (rows == NULL || scratch == NULL) return 1;
  for (size_t at = 0; at < ROWS * info.columns; at++) rows[at] = random_value(model, at % info.columns);

  nrbm_prediction prediction;
#define PREDICT(row)                                                                          \
  expect_success(nrbm_predict(model, rows + (row) * info.columns, info.columns, scratch,      \
                              info.scratch_len, scratch + info.scratch_len, info.classes,     \
                              &prediction, 1))

  /* The yardstick's measure: the mean of back-to-back calls, in the best of three passes. */
  double mean = 1e9;
  for (int pass = 0; pass < 3; pass++) {
    const double start = microseconds();
    for (size_t row = 0; row < ROWS; row++) PREDICT(row);
    const double each = (microseconds() - start) / ROWS;
    if (each < mean) mean = each;
  }

  /* These include one reading of the clock, which is not taken off. */
  for (size_t call = 0; call < CALLS; call++) {
    const double start = microseconds();
    PREDICT(call % ROWS);
    times[call] = microseconds() - start;
  }
  qsort(times, CALLS, sizeof *times, ascending);
  printf("{\"kernel\": \"%s\", \"columns\": %zu, \"inputs\": %zu, \"hidden\": %zu, "
         "\"mean_us\": %.3f, \"median_us\": %.3f, \"p99_us\": %.3f}\n",
         info.kernel, info.columns, info.inputs, info.features, mean, times[CALLS / 2],
         times[CALLS / 100 * 99]);
  free(scratch);
  free(rows);
  return nrbm_model_free(model);
}
