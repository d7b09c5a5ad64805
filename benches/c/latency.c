/* Times nrbm_predict on single raw rows, each call on its own, and prints the result as JSON.
 *   latency MODEL.nrbm [KERNEL] */
#define _POSIX_C_SOURCE 200809L
#include "rows.h"

enum { ROWS = 3772, PASSES = 50, CALLS = ROWS * PASSES };

static double times[CALLS];

static int ascending(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

int main(int argc, char **argv) {
  if (argc < 2) return fputs("usage: latency MODEL.nrbm [KERNEL]\n", stderr), 2;
  nrbm_model *model;
  nrbm_model_info info = {.size = sizeof info};
  expect_success(nrbm_model_load(argv[1], argv[2], &model));
  expect_success(nrbm_model_get_info(model, &info));
  nrbm_value *rows = random_rows(model, ROWS, info.columns);
  float *scratch = calloc(info.scratch_len + info.classes, sizeof *scratch);
  if (rows == NULL || scratch == NULL) return 1;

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
