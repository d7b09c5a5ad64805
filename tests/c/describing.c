/* What a model says of itself, an RBM's scores, and its training loss. It prints what ffi/tests/c.rs
 * compares with answers of its own.
 *
 *   describing CARDED.nrbm CHECKPOINT_TO_WRITE */
#include <math.h>
#include <stdio.h>

#include "check.h"

enum { INPUTS = 6, ROWS = 8, HIDDEN = 70, SCRATCH = 512 };

static void describe(const char *path) {
  nrbm_model *model, *first;
  char identity[NRBM_IDENTITY_LEN];
  nrbm_card card = {.size = sizeof card};
  nrbm_column_meaning meaning = {.size = sizeof meaning};
  size_t age, sex;
  OK(nrbm_model_load(path, NULL, &model));
  memset(identity, UNTOUCHED, sizeof identity);
  EXPECT(NRBM_ERROR_TOO_SMALL, nrbm_model_identity(model, identity, sizeof identity - 1));
  CHECK(untouched(identity, sizeof identity));
  OK(nrbm_model_identity(model, identity, sizeof identity));
  puts(identity);

  OK(nrbm_model_get_card(model, &card));
  CHECK(!strcmp(card.name, "Thyroid") && !strcmp(card.version, "") && !strcmp(card.contact, "lab"));
  OK(nrbm_model_find_column(model, "age", &age));
  OK(nrbm_model_get_meaning(model, age, &meaning));
  CHECK(!strcmp(meaning.unit, "years") && meaning.valid_low == 0 && meaning.valid_high == 120);
  OK(nrbm_model_find_column(model, "sex", &sex));
  OK(nrbm_model_get_meaning(model, sex, &meaning));
  CHECK(!strcmp(meaning.unit, "") && meaning.valid_low == -INFINITY && meaning.valid_high == INFINITY);
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_model_get_meaning(model, info_of(model).columns, &meaning));
  EXPECT(NRBM_ERROR_UNSUPPORTED, nrbm_score(model, NULL, 0, NULL, 0, NULL, 0));
  OK(nrbm_model_load("classrbm.nrbm", NULL, &first));
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_model_get_card(first, &card));
  OK(nrbm_model_free(first));
  OK(nrbm_model_free(model));
}

/* Each row fills the left or the right half of the inputs. */
static void train(const char *path) {
  static unsigned char file[32768];
  const nrbm_setting settings[] = {{"hidden", HIDDEN}, {"batch", ROWS}, {"rate", 0.25}};
  const float means[INPUTS] = {0.5f, 0.5f, 0.5f, 0.5f, 0.5f, 0.5f};
  float rows[ROWS * INPUTS];
  const nrbm_trainer_options options = {
      .size = sizeof options, .learner = "rbm", .inputs = INPUTS, .settings = settings,
      .settings_len = COUNT(settings), .input_means = means, .input_means_len = INPUTS};
  const nrbm_batch batch = {.size = sizeof batch, .values = rows, .values_len = COUNT(rows)};
  nrbm_trainer_info info = {.size = sizeof info};
  nrbm_trainer *trainer;
  size_t written;
  for (size_t at = 0; at < COUNT(rows); at++) rows[at] = (at % INPUTS < 3) == (at < COUNT(rows) / 2);
  OK(nrbm_trainer_new(&options, &trainer));
  for (int step = 0; step < 300; step++) {
    OK(nrbm_trainer_step(trainer, &batch));
    OK(nrbm_trainer_get_info(trainer, &info));
    /* A machine that knows nothing rebuilds every input as about one half. */
    CHECK(step > 0 || (info.loss > 0.2f && info.loss < 0.3f));
  }
  CHECK(info.loss > 0 && info.loss < 0.02f);
  OK(nrbm_trainer_save(trainer, NRBM_SAVE_CHECKPOINT, file, sizeof file, &written));
  OK(nrbm_trainer_free(trainer));
  FILE *out = fopen(path, "wb");
  CHECK(out != NULL && fwrite(file, 1, written, out) == written && fclose(out) == 0);
}

static void score(const char *path) {
  const double numbers[INPUTS] = {1, 0.25, 1, 0, 0.75, 0};
  nrbm_value row[INPUTS];
  float scratch[SCRATCH], rebuilt[INPUTS];
  nrbm_row_score found;
  nrbm_model *model;
  uint32_t flags;
  for (int at = 0; at < INPUTS; at++) row[at] = nrbm_number(numbers[at]);
  OK(nrbm_model_load(path, NULL, &model));
  const size_t needed = info_of(model).scratch_len;
  CHECK(needed <= SCRATCH);
  OK(nrbm_reconstruct(model, row, INPUTS, scratch, needed, rebuilt, INPUTS, &flags, 1));
  OK(nrbm_score(model, row, INPUTS, scratch, needed, &found, 1));
  CHECK(flags == 0 && found.flags == 0);
  for (int at = 0; at < INPUTS; at++) printf("%.9g\n", rebuilt[at]);
  printf("%.12g\n%.12g\n%.12g\n", found.reconstruction_error, found.free_energy, found.pseudo_log_likelihood);
  OK(nrbm_model_free(model));
}

int main(int count, char **arguments) {
  CHECK(count == 3);
  describe(arguments[1]);
  train(arguments[2]);
  score(arguments[2]);
  return 0;
}
