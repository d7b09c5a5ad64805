/* Prints the bits of each pattern of blanks' risk and range, for comparison with the Rust library's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cohort.h"

enum { ROWS = 1 << COLUMNS };

static unsigned long bits(float value) {
  uint32_t word;
  memcpy(&word, &value, sizeof word);
  return word;
}

/* A trainer that carries on from a model keeps its mixture. */
static void check_trainer(const nrbm_model *model, const nrbm_value *row, float *scratch, size_t length) {
  static uint64_t file[4096];
  const nrbm_trainer_options options = {.size = sizeof options, .learner = "classrbm", .model = model};
  nrbm_trainer *trainer;
  nrbm_model *saved;
  nrbm_range before, after;
  size_t written;
  OK(nrbm_trainer_new(&options, &trainer));
  OK(nrbm_trainer_save(trainer, NRBM_SAVE_MODEL, file, sizeof file, &written));
  OK(nrbm_model_new(file, written, NULL, &saved));
  OK(nrbm_predict_range(model, row, COLUMNS, scratch, length, &before, 1));
  OK(nrbm_predict_range(saved, row, COLUMNS, scratch, length, &after, 1));
  CHECK(memcmp(&before, &after, sizeof before) == 0);
  OK(nrbm_model_free(saved));
  OK(nrbm_trainer_free(trainer));
}

int main(void) {
  nrbm_model *model = load("../sections/mixture.nrbm", NULL), *released = load("classrbm.nrbm", NULL);
  const nrbm_model_info info = info_of(model);
  const size_t length = info.explain_scratch_len;
  float *scratch = malloc(length * sizeof *scratch), probabilities[2], parts[COLUMNS];
  static nrbm_value rows[ROWS * COLUMNS];
  nrbm_range ranges[ROWS];
  for (unsigned pattern = 0; pattern < ROWS; pattern++) {
    fill_row(rows + pattern * COLUMNS, 40);
    for (unsigned column = 0; column < COLUMNS; column++) {
      if (pattern >> column & 1) rows[pattern * COLUMNS + column] = nrbm_missing();
    }
  }
  memset(ranges, UNTOUCHED, sizeof ranges);
  EXPECT(NRBM_ERROR_UNSUPPORTED, nrbm_predict_range(released, rows, COUNT(rows), scratch, length, ranges, ROWS));
  EXPECT(NRBM_ERROR_TOO_SMALL, nrbm_predict_range(model, rows, COUNT(rows), scratch, length - 1, ranges, ROWS));
  EXPECT(NRBM_ERROR_LENGTH, nrbm_predict_range(model, rows, COLUMNS, scratch, length, ranges, ROWS));
  CHECK(untouched(ranges, sizeof ranges));
  OK(nrbm_predict_range(model, rows, COUNT(rows), scratch, length, ranges, ROWS));

  for (size_t at = 0; at < ROWS; at++) {
    const nrbm_value *row = rows + at * COLUMNS;
    const nrbm_range range = ranges[at];
    nrbm_prediction prediction;
    nrbm_explanation why;
    OK(nrbm_predict(model, row, COLUMNS, scratch, info.scratch_len, probabilities, 2, &prediction, 1));
    CHECK(probabilities[range.class_index] == range.risk && prediction.flags == range.flags);
    OK(nrbm_explain(model, row, COLUMNS, scratch, length, parts, COLUMNS, &why, 1));
    float total = why.baseline;
    for (size_t column = 0; column < COLUMNS; column++) total += parts[column];
    CHECK(why.log_odds == prediction.log_odds && fabsf(total - why.log_odds) < 1e-3f);
    printf("%lu %lu %lu %ld %d\n", bits(range.risk), bits(range.low), bits(range.high),
           range.next_test == NRBM_NO_COLUMN ? -1 : (long)range.next_test,
           (range.flags & NRBM_FLAG_UNFAMILIAR) != 0);
  }
  check_trainer(model, rows + COLUMNS, scratch, length);
  free(scratch);
  OK(nrbm_model_free(model));
  OK(nrbm_model_free(released));
  return 0;
}
