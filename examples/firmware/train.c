/* Firmware that trains a classifier with no heap, saves it and uses it. The data are synthetic. */
#include <nrbm.h>

#include "board.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static uint64_t trainer_memory[5000], model_memory[NRBM_MODEL_WORDS], file[200];
static float scratch[16];

static void expect_success(nrbm_status status) {
  if (status == NRBM_OK) return;
  board_print(nrbm_status_message(status));
  board_print("\n");
  board_exit(1);
}

int main(void) {
  /* Two sensors, which either agree or differ: no linear model can tell which. */
  static const float rows[] = {0, 0, 0, 1, 1, 0, 1, 1}, means[] = {0.5f, 0.5f}, shares[] = {2, 2};
  static const uint32_t labels[] = {0, 1, 1, 0};
  static const char *const classes[] = {"agree", "differ"};
  static const nrbm_setting settings[] = {{"hidden", 8}, {"batch", 4}, {"rate", 0.1}, {"decay", 0}};
  const nrbm_trainer_options options = {
      .size = sizeof options,   .learner = "classrbm",
      .inputs = 2,
      .settings = settings,     .settings_len = COUNT(settings),
      .input_means = means,     .input_means_len = COUNT(means),
      .class_names = classes,   .class_names_len = COUNT(classes),
      .class_shares = shares,   .class_shares_len = COUNT(shares),
  };
  const nrbm_batch batch = {
      .size = sizeof batch,
      .values = rows,   .values_len = COUNT(rows),
      .labels = labels, .labels_len = COUNT(labels),
  };

  /* nrbm_trainer_size gives the exact need. Too little memory is refused here, never later. */
  nrbm_trainer *trainer;
  expect_success(nrbm_trainer_init(&options, trainer_memory, sizeof trainer_memory, &trainer));
  for (int step = 0; step < 300; step++) expect_success(nrbm_trainer_step(trainer, &batch));
  size_t file_len;
  expect_success(nrbm_trainer_save(trainer, NRBM_SAVE_MODEL, file, sizeof file, &file_len));

  nrbm_model *model;
  expect_success(nrbm_model_open(file, file_len, NULL, model_memory, sizeof model_memory, &model));
  for (size_t row = 0; row < COUNT(labels); row++) {
    const nrbm_value values[] = {nrbm_number(rows[2 * row]), nrbm_number(rows[2 * row + 1])};
    float probabilities[2];
    nrbm_prediction prediction;
    expect_success(
        nrbm_predict(model, values, 2, scratch, COUNT(scratch), probabilities, 2, &prediction, 1));
    board_print(classes[prediction.class_index]);
    board_print("\n");
    if (prediction.class_index != labels[row]) return 1;
  }
  return 0;
}
