/* Firmware that predicts from a model in flash, and checks itself at start-up.
 * model.h comes from: nrbm export MODEL --format c -o model.h */
#include <string.h>

#include "board.h"
#include "model.h"

static uint64_t memory[NRBM_MODEL_WORDS];
static float scratch[MODEL_SCRATCH_LEN];

static void expect_success(nrbm_status status) {
  if (status == NRBM_OK) return;
  board_print(nrbm_status_message(status));
  board_print("\n");
  board_exit(1);
}

int main(void) {
  nrbm_model *model;
  expect_success(nrbm_model_open(model_file, sizeof model_file, NULL, memory, sizeof memory, &model));
  expect_success(nrbm_self_test(model, scratch, MODEL_SCRATCH_LEN));

  /* A device would fill a row from its sensors: row[MODEL_COLUMN_AGE] = nrbm_number(61). */
  for (int row = 0; row < MODEL_TEST_ROWS; row++) {
    float probabilities[MODEL_CLASSES];
    nrbm_prediction prediction;
    expect_success(nrbm_predict(model, model_test_values[row], MODEL_COLUMNS, scratch,
                                MODEL_SCRATCH_LEN, probabilities, MODEL_CLASSES, &prediction, 1));
    if (memcmp(probabilities, model_test_outputs[row], sizeof probabilities) != 0) {
      board_print("a test vector gave another answer\n");
      return 1;
    }
  }
  board_print("the self-test and the test vectors passed\n");
  return 0;
}
