/* Counts the instructions of the library's calls on a table's rows. Categories are given by
 * position, as a device would give them.
 *
 * model.h comes from `nrbm export --format c`, and table.h from table.py. */
#include "count.h"
#include "model.h"
#include "table.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define OK(call) ((call) == NRBM_OK ? (void)0 : board_exit(1))
/* Explaining is counted on one row in so many. */
#define EXPLAINED 16

static uint64_t memory[NRBM_MODEL_WORDS];
static float scratch[MODEL_EXPLAIN_SCRATCH_LEN], numbers[MODEL_COLUMNS];
static nrbm_value row[MODEL_COLUMNS];
static nrbm_model *model;

static void keep_most(uint32_t *most, uint32_t count) { *most = count > *most ? count : *most; }

static void fill_row(size_t at) {
  for (size_t source = 0, column; source < COUNT(table_columns); source++) {
    static size_t known[COUNT(table_columns)];
    if (at == 0 && nrbm_model_find_column(model, table_columns[source], &column) == NRBM_OK) {
      known[source] = column + 1;
    }
    if (known[source] == 0) continue;
    nrbm_value *value = &row[known[source] - 1];
    *value = table_values[table_cells[at][source]];
    if (value->kind != NRBM_VALUE_TEXT) continue;
    /* A level that too few patients have is not stored, and stays a text. */
    if (nrbm_model_find_level(model, known[source] - 1, value->text, &value->level) != NRBM_OK) continue;
    value->kind = NRBM_VALUE_LEVEL;
  }
}

static uint32_t predict(nrbm_prediction *prediction) {
  uint32_t count;
  INSTRUCTIONS(count, OK(nrbm_predict(model, row, COUNT(row), scratch, COUNT(scratch), numbers,
                                      MODEL_CLASSES, prediction, 1)));
  return count;
}

int main(void) {
  uint32_t count, complete = 0, any = 0, explained = 0;
  nrbm_prediction prediction;
  nrbm_explanation explanation;
  start_counting();
  INSTRUCTIONS(count, OK(nrbm_model_open(model_file, sizeof model_file, NULL, memory, sizeof memory, &model)));
  report("open", count);
  for (size_t at = 0; at < COUNT(table_cells); at++) {
    fill_row(at);
    count = predict(&prediction);
    keep_most(&any, count);
    if (prediction.flags & NRBM_FLAG_MISSING) continue;
    keep_most(&complete, count);
    if (at % EXPLAINED != 0) continue;
    INSTRUCTIONS(count, OK(nrbm_explain(model, row, COUNT(row), scratch, COUNT(scratch), numbers,
                                        COUNT(numbers), &explanation, 1)));
    keep_most(&explained, count);
  }
  report("complete_row", complete);
  report("any_row", any);
  for (size_t column = 0; column < COUNT(row); column++) row[column] = nrbm_missing();
  report("blank_row", predict(&prediction));
  report("explain", explained);
  return 0;
}
