/* What raw values mean, and that batches, single rows and kernels agree. */
#include <math.h>
#include <stdlib.h>

#include "cohort.h"

enum { ROWS = 40 };

static float scratch[ROOM];

/* The probability of class 0 with one value of a row changed, which must raise just these flags. */
static float with(const nrbm_model *model, size_t column, nrbm_value value, uint32_t expected) {
  nrbm_value row[COLUMNS];
  nrbm_prediction prediction;
  float probabilities[2];
  uint32_t flags[COLUMNS];
  fill_row(row, 40);
  row[column] = value;
  OK(nrbm_predict(model, row, COLUMNS, scratch, ROOM, probabilities, 2, &prediction, 1));
  OK(nrbm_check_values(model, row, COLUMNS, flags, COLUMNS));
  CHECK(prediction.flags == expected);
  for (size_t at = 0; at < COLUMNS; at++) CHECK(flags[at] == (at == column ? expected : 0));
  return probabilities[0];
}

static void check_values(const nrbm_model *model) {
  const float missing = with(model, TSH, nrbm_missing(), NRBM_FLAG_MISSING);
  CHECK(missing == with(model, TSH, nrbm_number(NAN), NRBM_FLAG_MISSING));
  CHECK(missing == with(model, TSH, nrbm_text("NA"), NRBM_FLAG_MISSING));
  CHECK(with(model, TSH, nrbm_number(2.5), 0) == with(model, TSH, nrbm_text("<2.5"), 0));
  CHECK(with(model, DIAGNOSES, nrbm_text("I10;E11.9"), 0) == with(model, DIAGNOSES, nrbm_text("i10;e119"), 0));
  CHECK(missing != with(model, TSH, nrbm_number(0), NRBM_FLAG_OUT_OF_RANGE));

  /* The wards are coded 1, 2 and 7, so the code 1 is level 0, and level 1 is the code 2. */
  const float first = with(model, WARD, nrbm_number(1), 0), second = with(model, WARD, nrbm_number(2), 0);
  CHECK(first != second && first == with(model, WARD, nrbm_text("1"), 0));
  CHECK(first == with(model, WARD, nrbm_level(0), 0) && second == with(model, WARD, nrbm_level(1), 0));
  CHECK(first != with(model, WARD, nrbm_number(0), NRBM_FLAG_UNSEEN));

  nrbm_column_info age = {.size = sizeof age};
  OK(nrbm_model_get_column(model, AGE, &age));
  CHECK(strcmp(age.name, "age") == 0 && age.kind == NRBM_COLUMN_NUMBER && age.high == 90);
  CHECK(with(model, AGE, nrbm_number(90), 0) == with(model, AGE, nrbm_number(455), NRBM_FLAG_OUT_OF_RANGE));
}

static void check_names(const nrbm_model *model) {
  size_t column;
  uint32_t index;
  const char *name;
  OK(nrbm_model_find_column(model, "ward", &column));
  OK(nrbm_model_find_level(model, column, "7", &index));
  OK(nrbm_model_level_name(model, column, index, &name));
  CHECK(column == WARD && index == 2 && strcmp(name, "7") == 0);
  OK(nrbm_model_find_class(model, "sick", &index));
  OK(nrbm_model_class_name(model, index, &name));
  CHECK(index == info_of(model).positive_class && strcmp(name, "sick") == 0);
}

/* Buffers are on the heap and no longer than asked for, so that valgrind sees any overrun. */
static void check_batches(const char *path, size_t extra) {
  nrbm_model *model = load(path, NULL), *portable = load(path, "portable");
  const nrbm_model_info info = info_of(model);
  const size_t short_len = info.scratch_len, long_len = info.explain_scratch_len;
  float *short_scratch = malloc(short_len * sizeof(float)), *long_scratch = malloc(long_len * sizeof(float));
  float *batch_scratch = malloc((short_len + extra) * sizeof(float));
  static nrbm_value rows[ROWS * COLUMNS];
  static float features[ROWS * 64], probabilities[ROWS * 3], contributions[ROWS * COLUMNS], one[64];
  nrbm_prediction predictions[ROWS], prediction;
  nrbm_explanation explanations[ROWS], why;
  uint32_t flags[ROWS];
  CHECK(strcmp(info_of(portable).kernel, "portable") == 0 && info.features <= 64);
  for (unsigned row = 0; row < ROWS; row++) fill_row(rows + row * COLUMNS, row);
  /* Blanks and unseen values break a batch into runs of every length. */
  for (unsigned row = 0; row < ROWS; row += 1 + row / 2) rows[row * COLUMNS + row % COLUMNS] = nrbm_missing();
  rows[25 * COLUMNS + WARD] = nrbm_level(1);
  rows[26 * COLUMNS + DIAGNOSES] = nrbm_text("N18.3;I10;I10;I50.1;I50.77");

  EXPECT(info.features ? NRBM_OK : NRBM_ERROR_UNSUPPORTED,
         nrbm_transform(model, rows, COUNT(rows), short_scratch, short_len, features,
                        ROWS * info.features, flags, ROWS));
  EXPECT(info.classes ? NRBM_OK : NRBM_ERROR_UNSUPPORTED,
         nrbm_predict(model, rows, COUNT(rows), batch_scratch, short_len + extra, probabilities,
                      ROWS * info.classes, predictions, ROWS));
  EXPECT(info.classes ? NRBM_OK : NRBM_ERROR_UNSUPPORTED,
         nrbm_explain(model, rows, COUNT(rows), long_scratch, long_len, contributions,
                      ROWS * COLUMNS, explanations, ROWS));

  for (size_t at = 0; at < ROWS; at++) {
    const nrbm_value *row = rows + at * COLUMNS;
    if (info.features != 0) {
      OK(nrbm_transform(portable, row, COLUMNS, scratch, ROOM, one, info.features, flags, 1));
      CHECK(memcmp(one, features + at * info.features, info.features * sizeof *one) == 0);
    }
    if (info.classes == 0) continue;
    OK(nrbm_predict(portable, row, COLUMNS, scratch, ROOM, one, info.classes, &prediction, 1));
    CHECK(memcmp(one, probabilities + at * info.classes, info.classes * sizeof *one) == 0);
    CHECK(memcmp(&prediction, &predictions[at], sizeof prediction) == 0);
    OK(nrbm_explain(portable, row, COLUMNS, scratch, ROOM, one, COLUMNS, &why, 1));
    CHECK(memcmp(one, contributions + at * COLUMNS, COLUMNS * sizeof *one) == 0);
    float total = why.baseline;
    for (size_t column = 0; column < COLUMNS; column++) total += one[column];
    CHECK(why.log_odds == prediction.log_odds && fabsf(total - why.log_odds) < 1e-3f);
  }
  free(short_scratch);
  free(long_scratch);
  free(batch_scratch);
  OK(nrbm_model_free(portable));
  OK(nrbm_model_free(model));
}

int main(int argc, char **argv) {
  nrbm_model *model = load("classrbm.nrbm", NULL);
  check_values(model);
  check_names(model);
  OK(nrbm_model_free(model));
  CHECK(argc > 1);
  for (int at = 1; at < argc; at++) {
    check_batches(argv[at], 0);
    check_batches(argv[at], 700);
    check_batches(argv[at], NRBM_BATCH_SCRATCH_LEN);
  }
  return 0;
}
