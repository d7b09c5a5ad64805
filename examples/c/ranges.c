/* Prints each row's risk, the range that measuring its blanks could give, and which to measure first.
 *   ranges MODEL.nrbm PATIENTS.csv
 * The file must be plain: a header, commas, and no quotes. A column that it lacks is missing. */
#include <nrbm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 16 };

static void expect_success(nrbm_status status, const char *subject) {
  if (status == NRBM_OK) return;
  fprintf(stderr, "%s: %s\n", subject, nrbm_status_message(status));
  exit(1);
}

/* Cuts the first cell off a line, or gives NULL after the last. */
static char *next_cell(char **rest) {
  char *cell = *rest;
  if (cell == NULL) return NULL;
  char *end = cell + strcspn(cell, ",\r\n");
  *rest = *end == ',' ? end + 1 : NULL;
  *end = '\0';
  return cell;
}

int main(int argc, char **argv) {
  static char header[LONGEST_LINE], names[LONGEST_LINE], line[LONGEST_LINE];
  if (argc != 3) return fputs("usage: ranges MODEL.nrbm PATIENTS.csv\n", stderr), 2;
  FILE *file = fopen(argv[2], "r");
  if (file == NULL || !fgets(header, sizeof header, file)) return perror(argv[2]), 1;
  nrbm_model *model;
  nrbm_model_info info = {.size = sizeof info};
  expect_success(nrbm_model_load(argv[1], NULL, &model), argv[1]);
  expect_success(nrbm_model_get_info(model, &info), argv[1]);
  nrbm_value *row = calloc(info.columns, sizeof *row);
  float *scratch = calloc(info.explain_scratch_len, sizeof *scratch);
  if (row == NULL) return 1;

  while (fgets(line, sizeof line, file)) {
    char *name, *cell, *other_names = strcpy(names, header), *other_cells = line;
    memset(row, 0, info.columns * sizeof *row); /* zeros are missing values */
    while ((name = next_cell(&other_names)) && (cell = next_cell(&other_cells))) {
      size_t column;
      /* The model reads text as the command line does: a number, a level, or a token such as "?". */
      if (nrbm_model_find_column(model, name, &column) == NRBM_OK) row[column] = nrbm_text(cell);
    }
    nrbm_range range;
    nrbm_column_info next = {.size = sizeof next, .name = ""};
    expect_success(nrbm_predict_range(model, row, info.columns, scratch, info.explain_scratch_len, &range, 1),
                   "predicting");
    if (range.next_test != NRBM_NO_COLUMN)
      expect_success(nrbm_model_get_column(model, range.next_test, &next), "the next test");
    printf("%.9g,%.9g,%.9g,%s\n", range.risk, range.low, range.high, next.name);
  }

  fclose(file);
  free(scratch);
  free(row);
  return nrbm_model_free(model);
}
