/* Times one job on a table, and prints its seconds. Reading the file is not timed.
 *   jobs TABLE.csv THREADS fit LEARNER
 *   jobs TABLE.csv THREADS predict|range|explain MODEL.nrbm
 * The first column is the label and the second the patient. No cell holds a comma or a quote. */
#define _POSIX_C_SOURCE 200809L
#include <string.h>

#include "rows.h"

enum { MOST_COLUMNS = 256, BATCH = 1024 };

static const char *names[MOST_COLUMNS];
static size_t columns, cells;
static nrbm_value *values;

static void *room(size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (memory == NULL) exit(1);
  return memory;
}

static void read_table(const char *path) {
  FILE *file = fopen(path, "rb");
  if (file == NULL || fseek(file, 0, SEEK_END) != 0) exit(1);
  const size_t length = (size_t)ftell(file);
  char *text = room(length, 1);
  rewind(file);
  if (fread(text, 1, length, file) != length) exit(1);
  size_t count = 0;
  for (size_t at = 0; at < length; at++) count += text[at] == ',' || text[at] == '\n';
  values = room(count, sizeof *values);
  for (int is_header = 1; *text != 0;) {
    char *end = text + strcspn(text, ",\n"), *after;
    const char ending = *end;
    *end = 0;
    const double number = strtod(text, &after);
    if (is_header && columns < MOST_COLUMNS) names[columns++] = text;
    else values[cells++] = end == text ? nrbm_missing() : after == end ? nrbm_number(number) : nrbm_text(text);
    is_header &= ending != '\n';
    text = end + (ending != 0);
  }
  fclose(file);
}

static double fit(const char *learner, size_t threads) {
  static uint32_t roles[MOST_COLUMNS] = {NRBM_ROLE_LABEL, NRBM_ROLE_GROUP};
  const nrbm_fit_options options = {
      .size = sizeof options, .learner = learner, .names = names, .names_len = columns,
      .roles = roles, .roles_len = columns, .values = values, .values_len = cells, .threads = threads};
  nrbm_model *model;
  const double start = microseconds();
  expect_success(nrbm_fit(&options, &model, NULL, 0));
  return microseconds() - start;
}

static double apply(const char *job, const char *path) {
  nrbm_model *model;
  nrbm_model_info info = {.size = sizeof info};
  expect_success(nrbm_model_load(path, NULL, &model));
  expect_success(nrbm_model_get_info(model, &info));
  const size_t count = cells / columns, scratch_len = info.explain_scratch_len + NRBM_BATCH_SCRATCH_LEN;
  nrbm_value *rows = room(count * info.columns, sizeof *rows);
  for (size_t index = 0; index < info.columns; index++) {
    nrbm_column_info column = {.size = sizeof column};
    expect_success(nrbm_model_get_column(model, index, &column));
    for (size_t at = 0; at < columns; at++) {
      if (strcmp(names[at], column.name) != 0) continue;
      for (size_t row = 0; row < count; row++) rows[row * info.columns + index] = values[row * columns + at];
    }
  }
  float *scratch = room(scratch_len, sizeof *scratch), *out = room(BATCH * (info.columns + info.classes), sizeof *out);
  static nrbm_prediction predictions[BATCH];
  static nrbm_range ranges[BATCH];
  static nrbm_explanation explanations[BATCH];

  const double start = microseconds();
  for (size_t first = 0; first < count; first += BATCH) {
    const size_t height = count - first < BATCH ? count - first : BATCH, length = height * info.columns;
    const nrbm_value *batch = rows + first * info.columns;
    expect_success(
        *job == 'p'   ? nrbm_predict(model, batch, length, scratch, scratch_len, out, height * info.classes, predictions, height)
        : *job == 'r' ? nrbm_predict_range(model, batch, length, scratch, scratch_len, ranges, height)
                      : nrbm_explain(model, batch, length, scratch, scratch_len, out, length, explanations, height));
  }
  return microseconds() - start;
}

int main(int argc, char **argv) {
  if (argc != 5) return fputs("usage: jobs TABLE.csv THREADS JOB LEARNER|MODEL\n", stderr), 2;
  read_table(argv[1]);
  const double taken = strcmp(argv[3], "fit") == 0 ? fit(argv[4], (size_t)atoi(argv[2])) : apply(argv[3], argv[4]);
  return printf("%g\n", 1e-6 * taken) < 0;
}
