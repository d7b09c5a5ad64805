/* What a host reads of a model, and the jobs that it runs, beside the command's own results.
 *   hosting MODEL.nrbm   of the synthetic cohort; prints JSON, which ffi/tests/c.rs compares */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cohort.h"

enum { ROWS = 240, WIDTH = COLUMNS + 1, SIDE = 6, PICTURES = 120 };

static nrbm_value table[ROWS * WIDTH];
static const char *const names[WIDTH] = {"age", "sex", "tsh", "ward", "diagnoses", "outcome"};
static const uint32_t roles[WIDTH] = {[COLUMNS] = NRBM_ROLE_LABEL};
static char message[2000];

static void print(nrbm_report *report) {
  size_t needed, again;
  OK(nrbm_report_get_text(report, "", NULL, 0, &needed));
  char *json = malloc(needed);
  EXPECT(NRBM_ERROR_TOO_SMALL, nrbm_report_get_text(report, "", json, needed - 1, &again));
  OK(nrbm_report_get_text(report, "", json, needed, &again));
  printf("%s,\n", json);
  free(json);
  OK(nrbm_report_free(report));
}

static void print_array(const nrbm_model *model, const char *name) {
  static float values[4096];
  size_t needed, again;
  OK(nrbm_model_get_array(model, name, NULL, 0, &needed));
  EXPECT(NRBM_ERROR_TOO_SMALL, nrbm_model_get_array(model, name, values, needed - 1, &again));
  OK(nrbm_model_get_array(model, name, values, COUNT(values), &again));
  for (size_t at = 0; at < again; at++) printf("%c%.9g", at == 0 ? '[' : ',', values[at]);
  puts("],");
}

static void study(const nrbm_model *model) {
  nrbm_fit_options options = {.size = sizeof options, .names = names, .names_len = WIDTH, .values = table, .values_len = COUNT(table)};
  nrbm_study_options asked = {.size = sizeof asked, .by = "sex", .page = 1};
  nrbm_report *report;
  nrbm_model *averaged;
  const char *page;
  double number;
  size_t length;
  OK(nrbm_validate(model, &options, &asked, &report, message, sizeof message));
  OK(nrbm_report_get_page(report, &page));
  OK(nrbm_report_get_length(report, "/subgroups", &length));
  CHECK(strstr(page, "<svg") != NULL && length == 2);
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_report_get_number(report, "/auk", &number));
  EXPECT(NRBM_ERROR_VALUE, nrbm_report_get_number(report, "/models", &number));
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_report_get_model(report, &averaged));
  EXPECT(NRBM_ERROR_HANDLE, nrbm_report_free((nrbm_report *)model));
  print(report);

  EXPECT(NRBM_ERROR_SETTING, nrbm_evaluate(&options, NULL, &report, message, sizeof message));
  CHECK(strstr(message, "NRBM_ROLE_LABEL") != NULL);
  options.roles = roles, options.roles_len = WIDTH, options.learner = "net";
  asked = (nrbm_study_options){.size = sizeof asked, .folds = 3, .repeats = 1, .no_lasso = 1};
  OK(nrbm_evaluate(&options, &asked, &report, message, sizeof message));
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_report_get_page(report, &page));
  print(report);

  asked = (nrbm_study_options){.size = sizeof asked, .shuffles = 5};
  EXPECT(NRBM_ERROR_SETTING, nrbm_stability(&options, &asked, &report, message, sizeof message));
  CHECK(strstr(message, "`study.shuffles`") != NULL);
  asked = (nrbm_study_options){.size = sizeof asked, .shuffles = 19, .bootstraps = 3, .interval_bootstraps = 3};
  OK(nrbm_stability(&options, &asked, &report, message, sizeof message));
  OK(nrbm_report_get_model(report, &averaged));
  CHECK(info_of(averaged).classes == 2);
  OK(nrbm_model_free(averaged));
  print(report);
}

static void watch(const nrbm_model *model) {
  static uint64_t memory[400];
  nrbm_monitor *monitor;
  nrbm_shift shift = {.size = sizeof shift};
  size_t size;
  OK(nrbm_monitor_size(model, &size));
  EXPECT(NRBM_ERROR_TOO_SMALL, nrbm_monitor_init(model, memory, size - 1, &monitor));
  OK(nrbm_monitor_init(model, memory, sizeof memory, &monitor));
  OK(nrbm_monitor_get_shift(monitor, AGE, &shift));
  CHECK(shift.rows == 0 && shift.shifted == 0 && isnan(shift.mean));
  for (size_t row = 0; row < ROWS; row++) OK(nrbm_monitor_add(monitor, &table[row * WIDTH], COLUMNS));
  const nrbm_value faulty[COLUMNS] = {[AGE] = nrbm_number(50), [TSH] = nrbm_text("high")};
  EXPECT(NRBM_ERROR_VALUE, nrbm_monitor_add(monitor, faulty, COLUMNS));
  EXPECT(NRBM_ERROR_LENGTH, nrbm_monitor_add(monitor, faulty, 2));
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_monitor_get_shift(monitor, COLUMNS, &shift));
  for (size_t column = 0; column < COLUMNS; column++) {
    OK(nrbm_monitor_get_shift(monitor, column, &shift));
    CHECK(shift.rows == ROWS);
    printf("%c[%u,%.17g]", column == 0 ? '[' : ',', shift.shifted, isnan(shift.mean) ? 0 : shift.mean);
  }
  puts("],");
}

/* The same bars as dense and as sparse rows. Prints the checksums of their models. */
static void fit_floats(void) {
  static float dense[PICTURES * SIDE * SIDE], stored[COUNT(dense)];
  static uint32_t indices[COUNT(dense)], labels[PICTURES];
  static size_t starts[PICTURES + 1];
  size_t count = 0;
  for (size_t row = 0; row < PICTURES; row++) {
    for (uint32_t at = 0; at < SIDE * SIDE; at++) {
      if (at / SIDE != row % SIDE && at % SIDE != row / SIDE % SIDE) continue;
      dense[row * SIDE * SIDE + at] = stored[count] = 1, indices[count++] = at;
    }
    starts[row + 1] = count, labels[row] = row % SIDE < 2;
  }
  nrbm_batch rows[2] = {{.size = sizeof *rows, .values = dense, .values_len = COUNT(dense)},
                        {.size = sizeof *rows, .values = stored, .values_len = count, .starts = starts,
                         .starts_len = COUNT(starts), .indices = indices, .indices_len = count}};
  const nrbm_setting hidden = {"hidden", 2 * SIDE};
  nrbm_fit_options options = {.size = sizeof options, .learner = "nrbm", .inputs = SIDE * SIDE, .settings = &hidden, .settings_len = 1};
  nrbm_model *model;
  for (size_t form = 0; form < 2; form++) {
    options.rows = &rows[form];
    OK(nrbm_fit(&options, &model, message, sizeof message));
    printf("%u,\n", info_of(model).checksum);
    OK(nrbm_model_free(model));
  }
  const char *const classes[] = {"low", "top"};
  uint32_t class_index;
  rows[1].labels = labels, rows[1].labels_len = PICTURES, options.class_names = classes, options.class_names_len = 1;
  options.learner = "lasso", options.settings_len = 0;
  EXPECT(NRBM_ERROR_LABEL, nrbm_fit(&options, &model, message, sizeof message));
  options.class_names_len = 2;
  OK(nrbm_fit(&options, &model, message, sizeof message));
  OK(nrbm_model_find_class(model, "top", &class_index));
  OK(nrbm_model_free(model));
  indices[1] = 0;
  EXPECT(NRBM_ERROR_INDICES, nrbm_fit(&options, &model, message, sizeof message));
  options.inputs = 0;
  EXPECT(NRBM_ERROR_LENGTH, nrbm_fit(&options, &model, message, sizeof message));
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  nrbm_model *model = load(argv[1], NULL);
  nrbm_library_info library = {.size = sizeof library};
  nrbm_report *report;
  size_t needed;
  OK(nrbm_get_library_info(&library));
  CHECK(library.features == (NRBM_FEATURE_HOSTED | NRBM_FEATURE_FIT | NRBM_FEATURE_ANALYSIS));
  for (unsigned row = 0; row < ROWS; row++) {
    fill_row(&table[row * WIDTH], row);
    table[row * WIDTH + TSH].number += 4;
    table[row * WIDTH + COLUMNS] = nrbm_text(row % 67 + row * 7919 % 40 > 60 ? "sick" : "well");
  }
  printf("[\"%s\",\n", library.version);
  OK(nrbm_model_describe(model, &report));
  print(report);
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_model_get_array(model, "coefficients", NULL, 0, &needed));
  print_array(model, "weights");
  study(model);
  watch(model);
  fit_floats();
  puts("null]");
  return nrbm_model_free(model);
}
