/* In a hosted build too, nothing but the hosted functions allocates. It needs glibc. */
#include <stdlib.h>

#include "cohort.h"

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

static size_t allocations;

void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return allocations++, __libc_realloc(old, size); }
int posix_memalign(void **out, size_t alignment, size_t size) {
  return allocations++, (*out = __libc_memalign(alignment, size)) == NULL;
}

int main(void) {
  static uint64_t handle[NRBM_MODEL_WORDS], memory[40000], file[2000];
  static float scratch[ROOM], numbers[ROOM];
  const nrbm_model_info info = info_of(load("classrbm.nrbm", NULL));
  const size_t before = allocations;
  CHECK(before > 0);

  nrbm_model *model;
  nrbm_value row[COLUMNS];
  nrbm_prediction prediction;
  nrbm_explanation why;
  uint32_t flags, label = 0;
  fill_row(row, 1);
  OK(nrbm_model_open(info.bytes, info.bytes_len, NULL, handle, sizeof handle, &model));
  OK(nrbm_self_test(model, scratch, ROOM));
  OK(nrbm_predict(model, row, COLUMNS, scratch, ROOM, numbers, info.classes, &prediction, 1));
  OK(nrbm_explain(model, row, COLUMNS, scratch, ROOM, numbers, COLUMNS, &why, 1));
  OK(nrbm_transform(model, row, COLUMNS, scratch, ROOM, numbers, info.features, &flags, 1));
  OK(nrbm_encode(model, row, COLUMNS, scratch, ROOM, numbers, info.inputs, &flags, 1));

  nrbm_monitor *monitor;
  nrbm_shift shift = {.size = sizeof shift};
  size_t needed;
  OK(nrbm_monitor_init(model, memory, sizeof memory, &monitor));
  for (int turn = 0; turn < 9; turn++) OK(nrbm_monitor_add(monitor, row, COLUMNS));
  OK(nrbm_monitor_get_shift(monitor, TSH, &shift));
  OK(nrbm_model_get_array(model, "class_bias", scratch, ROOM, &needed));

  const nrbm_trainer_options options = {.size = sizeof options, .learner = "classrbm", .model = model};
  const nrbm_batch batch = {.size = sizeof batch, .values = numbers, .values_len = info.inputs,
                            .labels = &label, .labels_len = 1};
  nrbm_trainer *trainer;
  size_t length;
  OK(nrbm_trainer_init(&options, memory, sizeof memory, &trainer));
  OK(nrbm_trainer_step(trainer, &batch));
  OK(nrbm_trainer_save(trainer, NRBM_SAVE_MODEL, file, sizeof file, &length));
  CHECK(allocations == before);
  return 0;
}
