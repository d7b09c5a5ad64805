/* A client of the first release, built with that release's header. Never edit this folder.
 *   client MODEL.nrbm...
 * It prints what each model answers for some synthetic rows, and calls every function but nrbm_fit. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nrbm.h"

#define OK(call) expect(NRBM_OK, call, __LINE__)

enum { ROWS = 5, COLUMNS = 5, ROOM = 4096 };

static float scratch[ROOM], numbers[ROOM];

static void expect(nrbm_status wanted, nrbm_status found, int line) {
  if (found == wanted) return;
  fprintf(stderr, "line %d: %s\n", line, nrbm_status_message(found));
  exit(1);
}

static void print_bits(const char *title, const float *values, size_t count) {
  printf(" %s", title);
  for (size_t at = 0; at < count; at++) {
    uint32_t bits;
    memcpy(&bits, &values[at], sizeof bits);
    printf(" %08" PRIx32, bits);
  }
}

static void fill_rows(const nrbm_model *model, nrbm_value rows[ROWS][COLUMNS]) {
  static const char *const names[COLUMNS] = {"age", "sex", "tsh", "ward", "diagnoses"};
  size_t column;
  uint32_t male;
  const char *name;
  OK(nrbm_model_find_column(model, "sex", &column));
  OK(nrbm_model_find_level(model, column, "M", &male));
  OK(nrbm_model_level_name(model, column, male, &name));
  const nrbm_value unreadable = {NRBM_VALUE_UNREADABLE, 0, 0, NULL};
  const nrbm_value given[ROWS][COLUMNS] = {
      {nrbm_number(34), nrbm_text("F"), nrbm_number(0.8), nrbm_number(1), nrbm_text("I10")},
      {nrbm_number(81), nrbm_level(male), nrbm_number(6.5), nrbm_text("7"), nrbm_text("I50.1;N18.3")},
      {nrbm_number(60), nrbm_text(name), nrbm_number(NAN), nrbm_number(2), nrbm_missing()},
      {nrbm_number(120), nrbm_text("X"), nrbm_number(0), nrbm_number(3), nrbm_text("E11.65")},
      {unreadable, nrbm_missing(), nrbm_text("NA"), nrbm_missing(), nrbm_text("E03.9")},
  };
  for (size_t at = 0; at < COLUMNS; at++) {
    nrbm_column_info info = {.size = sizeof info};
    OK(nrbm_model_find_column(model, names[at], &column));
    OK(nrbm_model_get_column(model, column, &info));
    printf(" %s:%" PRIu32 ":%zu:%zu+%zu:%" PRIu32 ":%g..%g", info.name, info.kind, info.levels,
           info.first_input, info.inputs, info.separator, info.low, info.high);
    for (size_t row = 0; row < ROWS; row++) rows[row][column] = given[row][at];
  }
  printf("\n");
}

static void print_row(const nrbm_model *model, const nrbm_model_info *info, const nrbm_value *row) {
  uint32_t flags[COLUMNS], found;
  OK(nrbm_check_values(model, row, COLUMNS, flags, COLUMNS));
  printf("  flags ");
  for (size_t at = 0; at < COLUMNS; at++) printf("%" PRIu32, flags[at]);
  if (info->features != 0) {
    OK(nrbm_transform(model, row, COLUMNS, scratch, ROOM, numbers, info->features, flags, 1));
    print_bits("features", numbers, info->features);
  }
  if (info->classes != 0) {
    nrbm_prediction prediction;
    nrbm_explanation why;
    const char *name;
    OK(nrbm_predict(model, row, COLUMNS, scratch, ROOM, numbers, info->classes, &prediction, 1));
    OK(nrbm_model_class_name(model, prediction.class_index, &name));
    OK(nrbm_model_find_class(model, name, &found));
    printf("\n    %s %" PRIu32 " flags %" PRIu32, name, found, prediction.flags);
    print_bits("log-odds", &prediction.log_odds, 1);
    print_bits("probabilities", numbers, info->classes);
    OK(nrbm_explain(model, row, COLUMNS, scratch, ROOM, numbers, COLUMNS, &why, 1));
    printf("\n    %" PRIu32 " against %" PRIu32 " flags %" PRIu32 " %.3f from %.3f by", why.class_index,
           why.versus_index, why.flags, why.log_odds, why.baseline);
    for (size_t at = 0; at < COLUMNS; at++) printf(" %.3f", numbers[at]);
  }
  printf("\n");
}

/* Training may improve between releases, so only its statuses are frozen. */
static void train_on(const nrbm_model *model, const nrbm_model_info *info, const nrbm_value *rows) {
  static uint64_t memory[20000], file[2000];
  static const uint32_t labels[ROWS] = {1, 0, 1, 0, 1};
  static const nrbm_setting settings[] = {{"batch", ROWS}};
  uint32_t flags[ROWS];
  OK(nrbm_encode(model, rows, ROWS * COLUMNS, scratch, ROOM, numbers, ROWS * info->inputs, flags, ROWS));
  const nrbm_trainer_options options = {.size = sizeof options, .learner = "classrbm", .model = model,
                                        .settings = settings, .settings_len = 1};
  const nrbm_batch batch = {.size = sizeof batch, .values = numbers, .values_len = ROWS * info->inputs,
                            .labels = labels, .labels_len = ROWS};
  nrbm_trainer *trainer;
  nrbm_trainer_info state = {.size = sizeof state};
  nrbm_model *trained;
  size_t size;
  char message[8];
  OK(nrbm_trainer_diagnose(&options, message, sizeof message));
  OK(nrbm_trainer_new(&options, &trainer));
  OK(nrbm_trainer_free(trainer));
  OK(nrbm_trainer_size(&options, &size));
  OK(nrbm_trainer_init(&options, memory, sizeof memory, &trainer));
  OK(nrbm_trainer_set_rate(trainer, 0.001f));
  OK(nrbm_trainer_step(trainer, &batch));
  OK(nrbm_trainer_get_info(trainer, &state));
  OK(nrbm_trainer_save(trainer, NRBM_SAVE_MODEL, file, sizeof file, &size));
  OK(nrbm_model_new(file, state.model_len, "portable", &trained));
  OK(nrbm_model_free(trained));
}

int main(int argc, char **argv) {
  uint32_t library, format;
  size_t size;
  OK(nrbm_version(&library, &format));
  OK(nrbm_model_size(&size));
  void *memory = malloc(size);
  for (int at = 1; at < argc; at++) {
    nrbm_model *loaded, *model;
    nrbm_model_info info = {.size = sizeof info};
    nrbm_value rows[ROWS][COLUMNS];
    OK(nrbm_model_load(argv[at], NULL, &loaded));
    OK(nrbm_model_get_info(loaded, &info));
    expect(NRBM_ERROR_TRUNCATED, nrbm_model_open(info.bytes, 64, NULL, memory, size, &model), __LINE__);
    OK(nrbm_model_open(info.bytes, info.bytes_len, info.kernel, memory, size, &model));
    OK(nrbm_self_test(model, scratch, info.scratch_len));
    printf("%s/%s format %" PRIu32 " checksum %08" PRIx32 " positive %zu", info.representation,
           info.classifier, info.format_version, info.checksum, info.positive_class);
    print_bits("threshold", &info.threshold, 1);
    printf("\n ");
    fill_rows(model, rows);
    for (size_t row = 0; row < ROWS; row++) print_row(model, &info, rows[row]);
    if (strcmp(info.classifier, "classrbm") == 0) train_on(model, &info, *rows);
    OK(nrbm_model_free(loaded));
  }
  free(memory);
  return library < NRBM_VERSION;
}
