/* Predicts every row of a table from its raw values, and compares each answer, bit for bit, with
 * the command line's. The same program runs on every target, and is the one that the memory
 * budgets are measured on. Define KERNEL as a string to choose one.
 *
 * model.h comes from `nrbm export`, and table.h from table.py. */
#include <string.h>

#include "board.h"
#include "model.h"
#include "table.h"

#ifndef KERNEL
#define KERNEL NULL
#endif

/* Leaner than check.h, whose messages would count against the budget. */
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__))
#define OK(call) CHECK((call) == NRBM_OK)

static uint64_t memory[NRBM_MODEL_WORDS];
static float scratch[MODEL_SCRATCH_LEN];
/* For each of the model's columns, the table's. */
static uint8_t sources[MODEL_COLUMNS];

static void fail(unsigned long line) {
  board_print("failed at line ");
  board_print_number(line);
  board_exit(1);
}

/* Not inlined, so that the row is not on the stack while the model is opened. */
__attribute__((noinline)) static void check_row(const nrbm_model *model, size_t at) {
  nrbm_value row[MODEL_COLUMNS];
  float probabilities[MODEL_CLASSES];
  nrbm_prediction prediction;
  for (size_t column = 0; column < MODEL_COLUMNS; column++) {
    row[column] = table_values[table_cells[at][sources[column]]];
  }
  OK(nrbm_predict(model, row, COUNT(row), scratch, COUNT(scratch), probabilities,
                  COUNT(probabilities), &prediction, 1));
  CHECK(memcmp(probabilities, table_answers[at].probabilities, sizeof probabilities) == 0);
  CHECK(prediction.class_index == table_answers[at].class_index);
  CHECK(prediction.flags == table_answers[at].flags);
}

int main(void) {
  nrbm_model *model;
  OK(nrbm_model_open(model_file, sizeof model_file, KERNEL, memory, sizeof memory, &model));
  OK(nrbm_self_test(model, scratch, COUNT(scratch)));

  size_t found = 0, column;
  for (uint8_t at = 0; at < COUNT(table_columns); at++) {
    if (nrbm_model_find_column(model, table_columns[at], &column) != NRBM_OK) continue;
    sources[column] = at;
    found++;
  }
  CHECK(found == MODEL_COLUMNS);
  for (size_t at = 0; at < COUNT(table_cells); at++) check_row(model, at);

  const size_t stack = board_stack_used();
  board_print_number(COUNT(table_cells));
  board_print(" rows identical on ");
#if defined __linux__ || defined _WIN32
  nrbm_model_info info = {.size = sizeof info};
  OK(nrbm_model_get_info(model, &info));
  board_print(info.kernel);
#else
  board_print("firmware");
#endif
  board_print(", stack ");
  board_print_number(stack);
  board_print("\n");
  return 0;
}
