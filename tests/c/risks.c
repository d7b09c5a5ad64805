/* The time to an event: a fit from C, and its risks. The rows are synthetic. */
#include "cohort.h"

enum { ROWS = 600, WIDTH = 3, TIMES = 3 };

static nrbm_value table[ROWS * WIDTH];
static float scratch[ROOM];
static char message[2000];

int main(void) {
  const char *names[WIDTH] = {"age", "days", "status"};
  const uint32_t roles[WIDTH] = {0, NRBM_ROLE_TIME, NRBM_ROLE_LABEL};
  const char *const ends[] = {"relapse", "relapse", "waiting", "died", "relapse"};
  for (unsigned row = 0; row < ROWS; row++) {
    const unsigned age = 30 + row * 7 % 53;
    table[row * WIDTH] = nrbm_number(age);
    table[row * WIDTH + 1] = nrbm_number(1 + (90 - age) * (row * 31 % 17));
    table[row * WIDTH + 2] = nrbm_text(ends[row % COUNT(ends)]);
  }
  const nrbm_text_setting horizon = {"horizon", "200"};
  nrbm_fit_options options = {.size = sizeof options};
  options.names = names, options.names_len = WIDTH, options.roles = roles, options.roles_len = WIDTH;
  options.values = table, options.values_len = COUNT(table);
  options.learner = "classrbm", options.text_settings = &horizon, options.text_settings_len = 1;
  nrbm_model *model = NULL;
  CHECK(nrbm_fit(&options, &model, message, sizeof message) != NRBM_OK);
  CHECK(strstr(message, "competing") != NULL);
  options.censored = "waiting", options.competing = "died";
  OK(nrbm_fit(&options, &model, message, sizeof message));

  const nrbm_value patients[] = {nrbm_number(35), nrbm_number(78), nrbm_missing()};
  const float times[TIMES] = {50, 200, 600}, late = 5000;
  float risks[COUNT(patients) * TIMES], probabilities[COUNT(patients) * 2];
  uint32_t flags[COUNT(patients)];
  nrbm_prediction predictions[COUNT(patients)];
  OK(nrbm_predict_risks(model, patients, 3, times, TIMES, scratch, ROOM, risks, COUNT(risks), flags, 3));
  OK(nrbm_predict(model, patients, 3, scratch, ROOM, probabilities, 6, predictions, 3));
  for (size_t row = 0; row < COUNT(patients); row++) {
    const float *own = &risks[row * TIMES];
    CHECK(own[0] < own[1] && own[1] < own[2] && own[2] < 1);
    CHECK(own[1] == probabilities[2 * row + 1] && flags[row] == predictions[row].flags);
  }
  CHECK(risks[TIMES + 1] > 2 * risks[1]);
  CHECK(nrbm_predict_risks(model, patients, 1, &late, 1, scratch, ROOM, risks, 1, flags, 1) == NRBM_ERROR_SETTING);
  OK(nrbm_model_free(model));

  model = load("classrbm.nrbm", NULL);
  nrbm_value row[COLUMNS];
  fill_row(row, 0);
  CHECK(nrbm_predict_risks(model, row, COLUMNS, times, 1, scratch, ROOM, risks, 1, flags, 1) == NRBM_ERROR_UNSUPPORTED);
  OK(nrbm_model_free(model));
  return 0;
}
