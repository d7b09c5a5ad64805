/* Predicts for one patient.
 *   predict MODEL.nrbm age=61 sex=F
 * Columns that are not named are missing. Those that training left out are passed over. */
#include <nrbm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect_success(nrbm_status status, const char *subject) {
  if (status == NRBM_OK) return;
  fprintf(stderr, "%s: %s\n", subject, nrbm_status_message(status));
  exit(1);
}

static void set_value(const nrbm_model *model, nrbm_value *row, const char *name, const char *text) {
  size_t index;
  nrbm_column_info column = {.size = sizeof column};
  const nrbm_status status = nrbm_model_match_column(model, name, &index);
  if (status == NRBM_ERROR_UNUSED) return;
  expect_success(status, name);
  expect_success(nrbm_model_get_column(model, index, &column), name);
  char *end;
  const double number = strtod(text, &end);
  const int is_number = column.kind == NRBM_COLUMN_NUMBER && end != text && *end == '\0';
  row[index] = is_number ? nrbm_number(number) : nrbm_text(text);
}

int main(int argc, char **argv) {
  if (argc < 2) return fputs("usage: predict MODEL.nrbm [COLUMN=VALUE...]\n", stderr), 2;
  nrbm_model *model;
  nrbm_model_info info = {.size = sizeof info};
  expect_success(nrbm_model_load(argv[1], NULL, &model), argv[1]);
  expect_success(nrbm_model_get_info(model, &info), argv[1]);

  nrbm_value *row = calloc(info.columns, sizeof *row); /* zeros are missing values */
  float *scratch = calloc(info.scratch_len, sizeof *scratch);
  float *probabilities = calloc(info.classes + 1, sizeof *probabilities);
  expect_success(nrbm_self_test(model, scratch, info.scratch_len), argv[1]);
  if (row == NULL) return 1;
  for (int at = 2; at < argc; at++) {
    char *equals = strchr(argv[at], '=');
    if (equals == NULL) return fprintf(stderr, "%s: expected COLUMN=VALUE\n", argv[at]), 2;
    *equals = '\0';
    set_value(model, row, argv[at], equals + 1);
  }

  nrbm_prediction prediction;
  expect_success(nrbm_predict(model, row, info.columns, scratch, info.scratch_len, probabilities,
                              info.classes, &prediction, 1),
                 "predicting");
  for (uint32_t index = 0; index < info.classes; index++) {
    const char *name;
    expect_success(nrbm_model_class_name(model, index, &name), "class");
    printf("%s %.9g%s\n", name, probabilities[index],
           index == prediction.class_index ? " (predicted)" : "");
  }
  if (prediction.flags & NRBM_FLAG_EMPTY) puts("no value is known");
  if (prediction.flags & NRBM_FLAG_MISSING) puts("a value is missing");
  if (prediction.flags & NRBM_FLAG_UNSEEN) puts("a category did not occur in training");
  if (prediction.flags & NRBM_FLAG_OUT_OF_RANGE) puts("a number is outside the training range");

  free(probabilities);
  free(scratch);
  free(row);
  return nrbm_model_free(model);
}
