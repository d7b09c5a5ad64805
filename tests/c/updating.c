/* nrbm_update, on a committed model of the first release. The rows are synthetic. */
#include "cohort.h"

enum { ROWS = 300, WIDTH = COLUMNS + 1 };

static nrbm_value table[ROWS * WIDTH];
static const char *names[WIDTH] = {[COLUMNS] = "outcome"};
static const uint32_t roles[WIDTH] = {[COLUMNS] = NRBM_ROLE_LABEL};
static char message[2000];
static uint32_t sick;

static float risk(const nrbm_model *model, unsigned row, nrbm_prediction *prediction) {
  float scratch[ROOM], probabilities[2];
  OK(nrbm_predict(model, &table[row * WIDTH], COLUMNS, scratch, ROOM, probabilities, 2, prediction, 1));
  return probabilities[sick];
}

static void check_refusal(const nrbm_model *model, nrbm_update_options options, nrbm_status status, const char *words) {
  nrbm_model *updated = NULL;
  CHECK(nrbm_update(model, &options, &updated, message, sizeof message) == status && updated == NULL);
  CHECK(strstr(message, words) != NULL && strstr(message, "--") == NULL);
}

int main(void) {
  nrbm_model *model = load("classrbm.nrbm", NULL), *updated;
  nrbm_prediction prediction;
  OK(nrbm_model_find_class(model, "sick", &sick));
  for (size_t column = 0; column < COLUMNS; column++) {
    nrbm_column_info info = {.size = sizeof info};
    OK(nrbm_model_get_column(model, column, &info));
    names[column] = info.name;
  }
  /* A setting where the illness is rarer than the model expects. */
  double events = 0, before = 0, after = 0, found = 0;
  for (unsigned row = 0; row < ROWS; row++) {
    fill_row(&table[row * WIDTH], row);
    const float stated = risk(model, row, &prediction);
    const int is_sick = row * 7919 % 101 < 101 * 0.6 * stated;
    table[row * WIDTH + COLUMNS] = nrbm_text(is_sick ? "sick" : "well");
    events += is_sick, before += stated;
  }
  const nrbm_update_options none = {.size = sizeof none};
  const nrbm_update_options rows = {
      .size = sizeof rows, .names = names,  .names_len = WIDTH,        .roles = roles,
      .roles_len = WIDTH,  .values = table, .values_len = COUNT(table)};
  nrbm_update_options options = rows;
  options.recalibrate = 1, options.sensitivity = 0.9;
  OK(nrbm_update(model, &options, &updated, message, sizeof message));
  for (unsigned row = 0; row < ROWS; row++) {
    after += risk(updated, row, &prediction);
    found += prediction.class_index == sick && table[row * WIDTH + COLUMNS].text[0] == 's';
  }
  CHECK(before > 1.3 * events && after > events - 0.05 && after < events + 0.05);
  CHECK(found >= 0.9 * events && found < events);
  OK(nrbm_model_free(updated));

  options = none, options.integer = 1;
  OK(nrbm_update(model, &options, &updated, NULL, 0));
  const float change = risk(updated, 7, &prediction) - risk(model, 7, &prediction);
  CHECK(change != 0 && change > -0.002f && change < 0.002f);
  OK(nrbm_model_free(updated));

  const nrbm_text_setting name = {"name", "Ward risk"}, slip = {"title", "Ward risk"};
  options = none, options.threshold = 0.25f, options.card = &name, options.card_len = 1;
  OK(nrbm_update(model, &options, &updated, NULL, 0));
  CHECK(info_of(updated).threshold == 0.25f && risk(updated, 7, &prediction) == risk(model, 7, &prediction));

  /* Its child has other answers, so it does not keep that card as it was. */
  nrbm_model *child;
  nrbm_card card = {.size = sizeof card};
  nrbm_origin origin = {.size = sizeof origin};
  char identity[NRBM_IDENTITY_LEN];
  nrbm_update_options again = rows;
  again.recalibrate = 1, again.roles_len = 0;
  OK(nrbm_update(updated, &again, &child, NULL, 0));
  OK(nrbm_model_get_card(child, &card));
  OK(nrbm_model_get_origin(child, &origin));
  OK(nrbm_model_identity(updated, identity, sizeof identity));
  CHECK(strcmp(card.name, "Ward risk") == 0 && strstr(card.version, "+updated.") != NULL);
  CHECK(strcmp(origin.parent, identity) == 0 && origin.release == NRBM_VERSION);
  OK(nrbm_model_free(child));
  OK(nrbm_model_free(updated));

  options.card = &slip;
  check_refusal(model, options, NRBM_ERROR_SETTING, "no field `title`");
  check_refusal(model, none, NRBM_ERROR_SETTING, "`options.recalibrate`");
  options = none, options.threshold = 2;
  check_refusal(model, options, NRBM_ERROR_SETTING, "threshold");
  options = none, options.recalibrate = 1;
  check_refusal(model, options, NRBM_ERROR_SETTING, "known outcomes");
  options = rows, options.recalibrate = 1, options.roles_len = 0, names[COLUMNS] = "result";
  check_refusal(model, options, NRBM_ERROR_SETTING, "NRBM_ROLE_LABEL");
  options = rows, options.recalibrate = 1, options.values_len = 4 * WIDTH;
  check_refusal(model, options, NRBM_ERROR_DATA, "at least 10 patients");
  CHECK(nrbm_update(NULL, &rows, &updated, NULL, 0) != NRBM_OK);
  return nrbm_model_free(model);
}
