/* An exported header agrees with the library, for a model of any kind. It is also built as C++. */
#include <string.h>

#include "model.h"

#define OUTPUTS (MODEL_CLASSES ? MODEL_CLASSES : MODEL_FEATURES)

int main(void) {
  static uint64_t memory[NRBM_MODEL_WORDS];
  static float scratch[MODEL_SCRATCH_LEN], outputs[OUTPUTS];
  static nrbm_model_info info;
  nrbm_model *model;
  info.size = sizeof info;
  if (nrbm_model_open(model_file, sizeof model_file, NULL, memory, sizeof memory, &model) ||
      nrbm_model_get_info(model, &info) || (uintptr_t)info.bytes % 64 != 0) {
    return 1;
  }
  if (info.checksum != MODEL_CHECKSUM || info.columns != MODEL_COLUMNS ||
      info.inputs != MODEL_INPUTS || info.classes != MODEL_CLASSES ||
      info.features != MODEL_FEATURES || info.scratch_len != MODEL_SCRATCH_LEN ||
      info.explain_scratch_len != MODEL_EXPLAIN_SCRATCH_LEN) {
    return 2;
  }
  for (int row = 0; row < MODEL_TEST_ROWS; row++) {
    const nrbm_value *values = model_test_values[row];
    nrbm_prediction prediction;
    uint32_t flags;
    const nrbm_status status =
        MODEL_CLASSES ? nrbm_predict(model, values, MODEL_COLUMNS, scratch, MODEL_SCRATCH_LEN,
                                     outputs, OUTPUTS, &prediction, 1)
                      : nrbm_transform(model, values, MODEL_COLUMNS, scratch, MODEL_SCRATCH_LEN,
                                       outputs, OUTPUTS, &flags, 1);
    if (status != NRBM_OK || memcmp(outputs, model_test_outputs[row], sizeof outputs) != 0) return 3;
  }
#ifdef MODEL_COLUMN_WARD
  size_t column;
  uint32_t level;
  if (nrbm_model_find_column(model, "ward", &column) || column != MODEL_COLUMN_WARD ||
      nrbm_model_find_level(model, column, "7", &level) || level != MODEL_LEVEL_WARD_7) {
    return 4;
  }
#endif
  return 0;
}
