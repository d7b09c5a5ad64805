/* What a screen needs, from the frozen sample that has labels. */
#include "check.h"

enum { ROOM = 16384, ROWS = 8, MOST_COLUMNS = 8 };

static nrbm_model *model;
static float scratch[ROOM];

static size_t column_of(const char *name) {
  size_t column;
  OK(nrbm_model_match_column(model, name, &column));
  return column;
}

static float risk_at(nrbm_value age) {
  nrbm_value row[MOST_COLUMNS] = {{0}};
  nrbm_prediction prediction;
  float probabilities[2];
  row[column_of("age")] = age;
  OK(nrbm_predict(model, row, info_of(model).columns, scratch, ROOM, probabilities, 2, &prediction, 1));
  CHECK(prediction.flags == NRBM_FLAG_MISSING);
  return probabilities[0];
}

int main(void) {
  OK(nrbm_model_load("../screen/labels.nrbm", NULL, &model));
  const nrbm_model_info info = info_of(model);
  const char *text;
  uint32_t level;
  size_t column;
  OK(nrbm_model_column_label(model, column_of("TSH"), &text));
  CHECK(strcmp(text, "Thyrotropin") == 0);
  OK(nrbm_model_column_label(model, column_of("age"), &text));
  CHECK(strcmp(text, "age") == 0);
  OK(nrbm_model_find_level(model, column_of("ward"), "7", &level));
  OK(nrbm_model_level_label(model, column_of("ward"), level, &text));
  CHECK(strcmp(text, "Intensive care") == 0);
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_model_level_label(model, column_of("ward"), 3, &text));
  EXPECT(NRBM_ERROR_UNUSED, nrbm_model_match_column(model, "Grade", &column));
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_model_match_column(model, "tsj", &column));
  EXPECT(NRBM_ERROR_NOT_FOUND, nrbm_model_find_column(model, "grade", &column));

  CHECK(risk_at(nrbm_number(74)) == risk_at(nrbm_text("[70-80)")) && risk_at(nrbm_text("70")) == risk_at(nrbm_number(79.5)));
  CHECK(risk_at(nrbm_number(69.9)) != risk_at(nrbm_number(70)));

  nrbm_value empty[ROWS * MOST_COLUMNS] = {{0}};
  nrbm_prediction predictions[ROWS];
  float probabilities[2 * ROWS];
  for (size_t rows = 1; rows <= ROWS; rows *= ROWS) {
    OK(nrbm_predict(model, empty, rows * info.columns, scratch, ROOM, probabilities, 2 * rows, predictions, rows));
    CHECK(probabilities[info.positive_class] > info.threshold);
    CHECK(predictions[rows - 1].class_index != info.positive_class && predictions[rows - 1].flags & NRBM_FLAG_EMPTY);
  }

  nrbm_range range;
  OK(nrbm_predict_range(model, empty, info.columns, scratch, ROOM, &range, 1));
  CHECK(range.next_test == column_of("tsh"));
  empty[column_of("tsh")] = nrbm_number(3);
  OK(nrbm_predict_range(model, empty, info.columns, scratch, ROOM, &range, 1));
  CHECK(range.next_test == NRBM_NO_COLUMN && range.low < range.high);

  nrbm_origin origin = {.size = sizeof origin};
  OK(nrbm_model_get_origin(model, &origin));
  CHECK(origin.release == 2000 && origin.parent[0] == '\0');
  return nrbm_model_free(model);
}
