/* nrbm_fit: its settings, its numbers, and the words of its messages. The rows are synthetic. */
#include <stddef.h>

#include "check.h"

enum { ROWS = 120, WIDTH = 2 };

static nrbm_value table[ROWS * WIDTH];
static const char *const names[WIDTH] = {"dose", "outcome"};
static const uint32_t roles[WIDTH] = {NRBM_ROLE_AUTO, NRBM_ROLE_LABEL};
static char message[400], notes[1 << 16];

static nrbm_fit_options usual(void) {
  const nrbm_fit_options options = {
      .size = sizeof options, .learner = "classrbm", .names = names,  .names_len = WIDTH,
      .roles = roles,         .roles_len = WIDTH,    .values = table, .values_len = COUNT(table),
  };
  return options;
}

/* Fits, and leaves the file in `notes` as one string, in which its JSON can be searched. */
static uint32_t fit(const nrbm_fit_options *options) {
  nrbm_model *model;
  OK(nrbm_fit(options, &model, message, sizeof message));
  const nrbm_model_info info = info_of(model);
  CHECK(info.bytes_len < sizeof notes);
  memcpy(notes, info.bytes, info.bytes_len);
  for (size_t at = 0; at < info.bytes_len; at++) notes[at] = notes[at] ? notes[at] : ' ';
  notes[info.bytes_len] = 0;
  OK(nrbm_model_free(model));
  return info.checksum;
}

static void check_refusal(const nrbm_fit_options *options, nrbm_status status, const char *words) {
  nrbm_model *model;
  CHECK(nrbm_fit(options, &model, message, sizeof message) == status);
  CHECK(strstr(message, words) != NULL && strstr(message, "--") == NULL);
}

static void check_settings(void) {
  const nrbm_setting numbers[] = {{"members", 2}, {"optimiser", 1}, {"numbers", 1}, {"class_weights", 1}};
  const nrbm_text_setting texts[] = {
      {"members", "2"}, {"optimiser", "nesterov"}, {"numbers", "bins"}, {"class_weights", "balanced"}};
  nrbm_fit_options by_number = usual(), by_text = usual(), first_release = usual();
  by_number.settings = numbers, by_number.settings_len = COUNT(numbers);
  by_text.text_settings = texts, by_text.text_settings_len = COUNT(texts);
  const uint32_t checksum = fit(&by_number);
  CHECK(strstr(notes, "\"members\":2") && strstr(notes, "\"optimiser\":\"nesterov\""));
  CHECK(fit(&by_text) == checksum);

  /* What lies past an earlier header's struct is never read. */
  by_text.size = offsetof(nrbm_fit_options, text_settings);
  CHECK(fit(&by_text) == fit(&first_release) && fit(&first_release) != checksum);
  first_release.positive = "high,low";
  fit(&first_release);
  CHECK(strstr(notes, "\"positive\":\"high,low\""));
}

static void check_messages(void) {
  const nrbm_text_setting weights = {"class_weights", "absent=2"}, numbers = {"numbers", "steps"};
  const nrbm_setting beta = {"beta", 1};
  nrbm_fit_options options = usual();
  options.text_settings = &weights, options.text_settings_len = 1;
  check_refusal(&options, NRBM_ERROR_SETTING, "\"class_weights\" names `absent`");
  options.text_settings = &numbers;
  check_refusal(&options, NRBM_ERROR_SETTING, "one of ramps, bins, scaled");
  options = usual(), options.settings = &beta, options.settings_len = 1;
  check_refusal(&options, NRBM_ERROR_SETTING, "\"beta\" does not apply to classrbm");
  options = usual(), options.roles_len = 0;
  check_refusal(&options, NRBM_ERROR_SETTING, "NRBM_ROLE_LABEL");
  options = usual(), options.positive = "absent";
  check_refusal(&options, NRBM_ERROR_DATA, "`options.positive` takes");
}

static float risk(const nrbm_model *model, nrbm_value dose, uint32_t flags) {
  float scratch[1024], probabilities[3];
  nrbm_prediction prediction;
  OK(nrbm_predict(model, &dose, 1, scratch, COUNT(scratch), probabilities, 3, &prediction, 1));
  CHECK(prediction.flags == flags);
  return probabilities[0];
}

static void check_declarations(void) {
  const nrbm_declaration said[] = {
      {"dose", "unit", "mg"}, {"dose", "high", "50"}, {"dose", "missing", "-1;none"}, {"dose", "aliases", "Dosis"}};
  const nrbm_declaration slip = {"dos", "unit", "mg"};
  nrbm_fit_options options = usual();
  nrbm_model *model;
  size_t column;
  options.declarations = said, options.declarations_len = COUNT(said);
  OK(nrbm_fit(&options, &model, message, sizeof message));
  OK(nrbm_model_find_column(model, "dosis", &column));
  const float plain = risk(model, nrbm_number(1.5), 0), missing = risk(model, nrbm_missing(), NRBM_FLAG_MISSING);
  CHECK(risk(model, nrbm_text("1.5 mg"), 0) == plain && risk(model, nrbm_text("<1,5"), 0) == plain);
  CHECK(risk(model, nrbm_number(-1), NRBM_FLAG_MISSING) == missing && missing != plain);
  CHECK(risk(model, nrbm_text("None"), NRBM_FLAG_MISSING) == missing);
  CHECK(risk(model, nrbm_number(51), NRBM_FLAG_INVALID) == missing);
  CHECK(risk(model, nrbm_text("1.5 g"), NRBM_FLAG_UNSEEN) == missing);
  CHECK(risk(model, nrbm_number(1e39), NRBM_FLAG_UNSEEN) == missing);
  CHECK(risk(model, nrbm_number(1e308 * 10), NRBM_FLAG_UNSEEN) == missing);
  OK(nrbm_model_free(model));
  options.declarations = &slip, options.declarations_len = 1;
  check_refusal(&options, NRBM_ERROR_DATA, "did you mean `dose`");
}

/* The outcome is "low" just at the lowest doses, so a risk that cannot fall with the dose is flat. */
static void check_direction(void) {
  const nrbm_declaration said = {"dose", "direction", "increasing"};
  const nrbm_setting rate = {"rate", 0.01};
  nrbm_fit_options options = usual();
  nrbm_model *model;
  nrbm_trainer *trainer;
  options.declarations = &said, options.declarations_len = 1;
  check_refusal(&options, NRBM_ERROR_SETTING, "needs two classes");
  options.positive = "low";
  OK(nrbm_fit(&options, &model, message, sizeof message));
  float scratch[1024], risks[2][2];
  const nrbm_value doses[2] = {nrbm_number(0.1), nrbm_number(2.5)};
  nrbm_prediction predictions[2];
  OK(nrbm_predict(model, doses, 2, scratch, COUNT(scratch), *risks, 4, predictions, 2));
  CHECK(predictions[1].log_odds >= predictions[0].log_odds - 1e-5f);
  const nrbm_trainer_options more = {
      .size = sizeof more, .learner = "classrbm", .model = model, .settings = &rate, .settings_len = 1};
  EXPECT(NRBM_ERROR_UNSUPPORTED, nrbm_trainer_new(&more, &trainer));
  OK(nrbm_model_free(model));
}

int main(void) {
  for (int row = 0; row < ROWS; row++) {
    table[row * WIDTH] = nrbm_number(row % 3 + row % 7 / 10.0);
    table[row * WIDTH + 1] = nrbm_text(row % 3 == 0 ? "low" : row % 3 == 1 || row > 60 ? "usual" : "high");
  }
  check_settings();
  check_messages();
  check_declarations();
  check_direction();
  return 0;
}
