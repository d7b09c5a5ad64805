/* Every learner, trained with no heap on synthetic rows. It also runs as firmware, and prints
 * each model's checksum so that targets can be compared. */
#include "check.h"

enum { INPUTS = 12, ROWS = 16, HIDDEN = 6, STEPS = 120, FILE_WORDS = 1500 };

static uint64_t memory[8000], files[3][FILE_WORDS], handles[2][NRBM_MODEL_WORDS];
static float dense[ROWS * INPUTS], stored[ROWS * INPUTS], means[INPUTS], scratch[128];
static uint32_t indices[ROWS * INPUTS], labels[ROWS];
static size_t starts[ROWS + 1];
static const char *const class_names[] = {"left", "right"};
static const float shares[] = {1, 1};

typedef struct {
  const char *name;
  int classifies, takes_batches;
  nrbm_setting settings[5];
  size_t settings_len;
} learner;

static const learner learners[] = {
    {"nrbm", 0, 1, {{"hidden", HIDDEN}, {"batch", ROWS}, {"rate", 0.5}, {"momentum", 0.5}}, 4},
    {"rbm", 0, 1, {{"hidden", HIDDEN}, {"batch", ROWS}, {"rate", 0.5}, {"persistent", 1}}, 4},
    {"classrbm", 1, 1, {{"hidden", HIDDEN}, {"batch", ROWS}, {"rate", 0.05}, {"generative", 0.1}}, 4},
    {"nmf", 0, 0, {{"factors", HIDDEN}, {"seed", 7}}, 2},
    {"lasso", 1, 0, {{"beta", 0.01}, {"threshold", 0.4}}, 2},
};

/* A row fills the left or the right half of the inputs, but for one gap. */
static void make_rows(void) {
  for (uint32_t row = 0, count = 0; row < ROWS; row++) {
    labels[row] = row % 2;
    for (uint32_t input = 0; input < INPUTS; input++) {
      if (input / 6 != labels[row] || input % 6 == row / 2) continue;
      stored[count] = dense[row * INPUTS + input] = row % 3 == 0 ? 0.75f : 1;
      means[input] += stored[count] / ROWS;
      indices[count++] = input;
    }
    starts[row + 1] = count;
  }
}

static nrbm_trainer_options options_of(const learner *kind) {
  nrbm_trainer_options options = {
      .size = sizeof options,     .learner = kind->name,
      .inputs = INPUTS,
      .settings = kind->settings, .settings_len = kind->settings_len,
      .input_means = means,       .input_means_len = INPUTS,
      .class_names = class_names, .class_names_len = kind->classifies ? 2 : 0,
      .class_shares = shares,     .class_shares_len = kind->classifies ? 2 : 0,
  };
  return options;
}

static nrbm_batch batch_of(const learner *kind, int sparse) {
  nrbm_batch batch = {
      .size = sizeof batch,
      .values = sparse ? stored : dense, .values_len = sparse ? starts[ROWS] : ROWS * INPUTS,
      .starts = starts,                  .starts_len = sparse ? ROWS + 1 : 0,
      .indices = indices,                .indices_len = sparse ? starts[ROWS] : 0,
      .labels = labels,                  .labels_len = kind->classifies ? ROWS : 0,
  };
  return batch;
}

/* Trains in exactly the memory asked for, and returns the length of the file. */
static size_t train(nrbm_trainer_options options, nrbm_batch batch, int steps, uint32_t mode,
                    uint64_t *file) {
  nrbm_trainer *trainer = NULL;
  nrbm_trainer_info info = {.size = sizeof info};
  size_t size, written = 0;
  const int takes_batches = strstr(options.learner, "rbm") != NULL;
  options.rows = takes_batches ? NULL : &batch;
  OK(nrbm_trainer_size(&options, &size));
  CHECK(size < sizeof memory);
  memset(memory, UNTOUCHED, sizeof memory);
  EXPECT(NRBM_ERROR_TOO_SMALL, nrbm_trainer_init(&options, memory, size - 1, &trainer));
  CHECK(trainer == NULL && untouched(memory, sizeof memory));
  OK(nrbm_trainer_init(&options, memory, size, &trainer));
  OK(nrbm_trainer_get_info(trainer, &info));
  const size_t needed = mode == NRBM_SAVE_MODEL ? info.model_len : info.checkpoint_len;
  CHECK(needed <= sizeof *files && info.batch == (takes_batches ? ROWS : 0));
  for (int step = 0; step < steps && !info.converged; step++) {
    OK(nrbm_trainer_step(trainer, takes_batches ? &batch : NULL));
    OK(nrbm_trainer_get_info(trainer, &info));
  }
  if (!takes_batches) {
    CHECK(info.converged || steps < STEPS);
    EXPECT(NRBM_ERROR_UNSUPPORTED, nrbm_trainer_step(trainer, &batch));
  }

  memset(file, UNTOUCHED, sizeof *files);
  EXPECT(NRBM_ERROR_TOO_SMALL, nrbm_trainer_save(trainer, mode, file, needed - 1, &written));
  CHECK(written == 0 && untouched(file, sizeof *files));
  OK(nrbm_trainer_save(trainer, mode, file, needed, &written));
  CHECK(written == needed && untouched((char *)memory + size, sizeof memory - size));
  return written;
}

static nrbm_model *open_file(const uint64_t *file, uint64_t *handle) {
  nrbm_model *model;
  OK(nrbm_model_open(file, sizeof *files, NULL, handle, sizeof *handles, &model));
  OK(nrbm_self_test(model, scratch, COUNT(scratch)));
  return model;
}

static void report(const char *name, const nrbm_model *model) {
  board_print(name);
  board_print(" ");
  board_print_number(info_of(model).checksum);
  board_print("\n");
}

/* A classifier gets every row right. Other learners have a feature that tells the halves apart. */
static void check_that_it_learned(const nrbm_model *model) {
  const int classifies = info_of(model).classes != 0;
  float outputs[ROWS][HIDDEN];
  for (int row = 0; row < ROWS; row++) {
    nrbm_value values[INPUTS];
    nrbm_prediction prediction;
    uint32_t flags;
    for (int at = 0; at < INPUTS; at++) values[at] = nrbm_number(dense[row * INPUTS + at]);
    if (classifies) {
      OK(nrbm_predict(model, values, INPUTS, scratch, COUNT(scratch), outputs[row], 2, &prediction, 1));
      CHECK(prediction.class_index == labels[row] && outputs[row][labels[row]] > 0.8f);
    } else {
      OK(nrbm_transform(model, values, INPUTS, scratch, COUNT(scratch), outputs[row], HIDDEN, &flags, 1));
    }
  }
  float widest = 0;
  for (int unit = 0; unit < (classifies ? 2 : HIDDEN); unit++) {
    float gap = 0;
    for (int row = 0; row < ROWS; row += 2) gap += outputs[row][unit] - outputs[row + 1][unit];
    if (gap * gap > widest) widest = gap * gap;
  }
  CHECK(widest > (0.3f * ROWS / 2) * (0.3f * ROWS / 2));
}

static void check_learner(const learner *kind) {
  nrbm_trainer_options options = options_of(kind);
  const nrbm_batch batch = batch_of(kind, 0);
  const size_t length = train(options, batch, STEPS, NRBM_SAVE_MODEL, files[0]);
  const nrbm_model *model = open_file(files[0], handles[0]);
  check_that_it_learned(model);
  report(kind->name, model);

  train(options, batch_of(kind, 1), STEPS, NRBM_SAVE_MODEL, files[1]);
  CHECK(memcmp(files[0], files[1], length) == 0);
  options.kernel = "portable";
  train(options, batch, STEPS, NRBM_SAVE_MODEL, files[1]);
  CHECK(memcmp(files[0], files[1], length) == 0);

  /* For a Boltzmann machine, carrying on from a checkpoint is the same as never having stopped. */
  train(options, batch, 3, NRBM_SAVE_CHECKPOINT, files[1]);
  const nrbm_trainer_options resumed = {
      .size = sizeof resumed, .learner = kind->name, .model = open_file(files[1], handles[1])};
  train(resumed, batch, STEPS - 3, NRBM_SAVE_MODEL, files[2]);
  CHECK(!kind->takes_batches || memcmp(files[0], files[2], length) == 0);
  check_that_it_learned(open_file(files[2], handles[1]));
}

/* A lasso on the features of a representation gives one model that does both. */
static void check_lasso_after(const learner *kind) {
  static float features[ROWS][HIDDEN];
  train(options_of(kind), batch_of(kind, 0), STEPS, NRBM_SAVE_MODEL, files[0]);
  const nrbm_model *representation = open_file(files[0], handles[0]);
  for (int row = 0; row < ROWS; row++) {
    nrbm_value values[INPUTS];
    uint32_t flags;
    for (int at = 0; at < INPUTS; at++) values[at] = nrbm_number(dense[row * INPUTS + at]);
    OK(nrbm_transform(representation, values, INPUTS, scratch, COUNT(scratch), features[row], HIDDEN,
                      &flags, 1));
  }
  const nrbm_trainer_options options = {.size = sizeof options,     .learner = "lasso",
                                        .model = representation,
                                        .class_names = class_names, .class_names_len = 2};
  const nrbm_batch rows = {.size = sizeof rows,
                           .values = *features, .values_len = ROWS * HIDDEN,
                           .labels = labels,    .labels_len = ROWS};
  train(options, rows, STEPS, NRBM_SAVE_MODEL, files[1]);
  const nrbm_model *model = open_file(files[1], handles[1]);
  CHECK(info_of(model).features == HIDDEN && strcmp(info_of(model).classifier, "lasso") == 0);
  check_that_it_learned(model);
  report("and lasso", model);
}

static void check_refused_batches(const learner *kind) {
  const nrbm_trainer_options options = options_of(kind);
  const nrbm_batch good = batch_of(kind, 1);
  nrbm_batch bad[7] = {good, good, good, good, good, good, good};
  nrbm_trainer *trainer;
  size_t length, later_length;
  OK(nrbm_trainer_init(&options, memory, sizeof memory, &trainer));
  OK(nrbm_trainer_step(trainer, &good));
  OK(nrbm_trainer_save(trainer, NRBM_SAVE_CHECKPOINT, files[0], sizeof *files, &length));

  bad[0].size--, bad[1].values = NULL, bad[2].values_len--, bad[3].labels_len++;
  bad[4].starts_len = 0, bad[5].values = (const float *)((uintptr_t)stored + 1);
  bad[6] = batch_of(kind, 0), bad[6].values_len--;
  const nrbm_status statuses[] = {NRBM_ERROR_STRUCT_SIZE, NRBM_ERROR_NULL,      NRBM_ERROR_LENGTH,
                                  NRBM_ERROR_LENGTH,      NRBM_ERROR_LENGTH,    NRBM_ERROR_ALIGNMENT,
                                  NRBM_ERROR_LENGTH};
  for (size_t at = 0; at < COUNT(bad); at++) EXPECT(statuses[at], nrbm_trainer_step(trainer, &bad[at]));
  EXPECT(NRBM_ERROR_NULL, nrbm_trainer_step(trainer, NULL));
  EXPECT(NRBM_ERROR_NULL, nrbm_trainer_step(NULL, &good));
  EXPECT(NRBM_ERROR_HANDLE, nrbm_trainer_step((nrbm_trainer *)handles[0], &good));

  const size_t last = starts[ROWS] - 1;
  const float value = stored[last];
  stored[last] = 1e30f, stored[last] *= stored[last];
  EXPECT(NRBM_ERROR_VALUE, nrbm_trainer_step(trainer, &good));
  stored[last] = value, indices[last] += INPUTS;
  EXPECT(NRBM_ERROR_INDICES, nrbm_trainer_step(trainer, &good));
  indices[last] -= INPUTS, labels[ROWS - 1] += 2;
  if (kind->classifies) EXPECT(NRBM_ERROR_LABEL, nrbm_trainer_step(trainer, &good));
  labels[ROWS - 1] -= 2;
  EXPECT(NRBM_ERROR_SETTING, nrbm_trainer_set_rate(trainer, -1));
  EXPECT(NRBM_ERROR_UNSUPPORTED, nrbm_trainer_save(trainer, 2, files[1], sizeof *files, &length));

  OK(nrbm_trainer_save(trainer, NRBM_SAVE_CHECKPOINT, files[1], sizeof *files, &later_length));
  CHECK(length == later_length && memcmp(files[0], files[1], length) == 0);
}

static void expect_refusal(nrbm_trainer_options options, nrbm_status status, const char *words) {
  char message[100];
  size_t size = 7;
  EXPECT(status, nrbm_trainer_size(&options, &size));
  EXPECT(status, nrbm_trainer_diagnose(&options, message, sizeof message));
  CHECK(size == 7 && strstr(message, words) != NULL);
}

static void check_refused_options(void) {
  static const nrbm_setting wrong[][2] = {
      {{"hidden", 4}, {"hiden", 1}},   {{"hidden", 4}, {"rate", -1}},  {{"rate", 1}, {"hidden", 2.5}},
      {{"hidden", 4}, {"centred", 2}}, {{"hidden", 4}, {"threshold", 2}}};
  const nrbm_trainer_options good = options_of(&learners[2]);
  nrbm_trainer_options bad = good;
  for (size_t at = 0; at < COUNT(wrong); at++) {
    bad.settings = wrong[at], bad.settings_len = 2;
    expect_refusal(bad, NRBM_ERROR_SETTING, wrong[at][1].name);
  }
  bad = good, bad.settings_len = 0, expect_refusal(bad, NRBM_ERROR_SETTING, "hidden");
  bad = good, bad.size++, expect_refusal(bad, NRBM_ERROR_STRUCT_SIZE, "size");
  bad = good, bad.learner = "svm", expect_refusal(bad, NRBM_ERROR_NOT_FOUND, "learners");
  bad = good, bad.learner = NULL, expect_refusal(bad, NRBM_ERROR_NULL, "null");
  bad = good, bad.kernel = "mmx", expect_refusal(bad, NRBM_ERROR_KERNEL, "kernel");
  bad = good, bad.input_means_len--, expect_refusal(bad, NRBM_ERROR_LENGTH, "input means");
  bad = good, bad.class_names_len = 1, expect_refusal(bad, NRBM_ERROR_LENGTH, "class names");
  bad = good, bad.class_shares_len = 0, expect_refusal(bad, NRBM_ERROR_LENGTH, "class shares");

  static const nrbm_setting huge[] = {{"hidden", 65536}};
  static const float no_means[8200];
  bad = good, bad.settings = huge, bad.settings_len = 1, bad.input_means = no_means;
  bad.inputs = bad.input_means_len = COUNT(no_means), expect_refusal(bad, NRBM_ERROR_TOO_LARGE, "large");

  const nrbm_batch rows = batch_of(&learners[4], 0);
  bad = good, bad.rows = &rows, expect_refusal(bad, NRBM_ERROR_UNSUPPORTED, "step by step");
  bad = options_of(&learners[4]), expect_refusal(bad, NRBM_ERROR_NULL, "every row");
  bad.rows = &rows, dense[0] = 2, expect_refusal(bad, NRBM_ERROR_VALUE, "from 0 to 1");
  dense[0] = 0;

  nrbm_trainer *trainer;
  EXPECT(NRBM_ERROR_ALIGNMENT, nrbm_trainer_init(&good, (char *)memory + 4, sizeof memory - 4, &trainer));
  EXPECT(NRBM_ERROR_NULL, nrbm_trainer_init(&good, NULL, sizeof memory, &trainer));
  EXPECT(NRBM_ERROR_NULL, nrbm_trainer_init(&good, memory, sizeof memory, NULL));
}

static void check_divergence(void) {
  const nrbm_trainer_options options = options_of(&learners[0]);
  const nrbm_batch batch = batch_of(&learners[0], 0);
  nrbm_trainer *trainer;
  size_t length;
  OK(nrbm_trainer_init(&options, memory, sizeof memory, &trainer));
  OK(nrbm_trainer_set_rate(trainer, 1e30f));
  EXPECT(NRBM_ERROR_DIVERGED, nrbm_trainer_step(trainer, &batch));
  EXPECT(NRBM_ERROR_DIVERGED, nrbm_trainer_save(trainer, NRBM_SAVE_MODEL, files[0], sizeof *files, &length));
}

int main(void) {
  make_rows();
  for (size_t at = 0; at < COUNT(learners); at++) {
    check_learner(&learners[at]);
    if (learners[at].takes_batches) check_refused_batches(&learners[at]);
    if (!learners[at].classifies) check_lasso_after(&learners[at]);
  }
  check_refused_options();
  check_divergence();
  return 0;
}
