/* Times nrbm_predict on a batch of synthetic raw rows, and prints the seconds for one pass.
 *   batch MODEL.nrbm [KERNEL] */
#define _POSIX_C_SOURCE 200809L
#include "rows.h"

/* builds.py also compiles this with the headers of earlier releases. */
#ifndef NRBM_BATCH_SCRATCH_LEN
#define NRBM_BATCH_SCRATCH_LEN 0
#endif

enum { ROWS = 4096, PASSES = 8 };

int main(int argc, char **argv) {
  if (argc < 2) return fputs("usage: batch MODEL.nrbm [KERNEL]\n", stderr), 2;
  nrbm_model *model;
  nrbm_model_info info = {.size = sizeof info};
  expect_success(nrbm_model_load(argv[1], argv[2], &model));
  expect_success(nrbm_model_get_info(model, &info));
  nrbm_value *rows = random_rows(model, ROWS, info.columns);
  const size_t scratch_len = info.scratch_len + NRBM_BATCH_SCRATCH_LEN;
  float *scratch = calloc(scratch_len + ROWS * info.classes, sizeof *scratch);
  static nrbm_prediction predictions[ROWS];
  if (rows == NULL || scratch == NULL) return 1;

  double best = 1e9;
  for (int pass = 0; pass < PASSES; pass++) {
    const double start = microseconds();
    expect_success(nrbm_predict(model, rows, ROWS * info.columns, scratch, scratch_len,
                                scratch + scratch_len, ROWS * info.classes, predictions, ROWS));
    const double taken = 1e-6 * (microseconds() - start);
    if (taken < best) best = taken;
  }
  printf("%g\n", best);
  free(scratch);
  free(rows);
  return nrbm_model_free(model);
}
