// nrbm.hpp gives the C functions' answers, and turns their statuses into exceptions.
#include <cstdio>
#include <cstdlib>
#include <nrbm.hpp>

#define CHECK(condition) ((condition) ? (void)0 : (std::printf("line %d\n", __LINE__), std::exit(1)))

template <class Call>
static std::string thrown(nrbm_status status, Call call) {
  try {
    call();
  } catch (const nrbm::Error &error) {
    CHECK(error.status() == status);
    return error.what();
  }
  return "nothing was thrown";
}

int main() {
  nrbm::Model model = nrbm::Model::load("classrbm.nrbm");
  model = nrbm::Model::from_bytes(model.info().bytes, model.info().bytes_len, "portable");
  const nrbm::Model copy = model;
  nrbm::Row row = model.row();
  row[model.find_column("age")] = nrbm_number(70);

  std::vector<float> scratch(model.info().scratch_len), probabilities(2);
  nrbm_prediction expected;
  nrbm::check(nrbm_predict(model.get(), row.data(), row.size(), scratch.data(), scratch.size(),
                           probabilities.data(), 2, &expected, 1));
  const nrbm::Prediction found = copy.predict(row);
  CHECK(found.probabilities == probabilities && found.class_index == expected.class_index);
  CHECK(found.flags == NRBM_FLAG_MISSING && copy.transform(row).flags == NRBM_FLAG_MISSING);
  CHECK(copy.explain(row).log_odds == expected.log_odds);
  CHECK(model.class_name(model.find_class("sick")) == "sick");

  const nrbm::Model mixed = nrbm::Model::load("../sections/mixture.nrbm");
  const nrbm_range range = mixed.range(row);
  CHECK(range.risk == mixed.predict(row).probabilities[range.class_index] && range.low < range.high);
  CHECK(range.next_test == mixed.find_column("tsh"));

  CHECK(model.identity().size() == 64 && !model.has_card() && *model.meaning(0).unit == '\0');
  const nrbm::Model parts = nrbm::Model::load("nrbm.nrbm");
  const std::vector<float> inputs = parts.encode(parts.row()).values;
  const std::vector<float> rebuilt = parts.reconstruct(parts.row()).values;
  double error = -parts.score(parts.row()).reconstruction_error;
  for (size_t at = 0; at < inputs.size(); at++) {
    error += (inputs[at] - rebuilt[at]) * (inputs[at] - rebuilt[at]) / inputs.size();
  }
  CHECK(error > -1e-6 && error < 1e-6);

  const size_t absent = std::string::npos;
  CHECK(thrown(NRBM_ERROR_NOT_FOUND, [&] { model.find_column("pulse"); }).find("pulse") != absent);
  CHECK(thrown(NRBM_ERROR_LENGTH, [&] { model.predict(nrbm::Row()); }).find("length") != absent);

  CHECK(nrbm::Model::open(model.info().bytes, model.info().bytes_len).predict({row, row, row, row})[3].probabilities == probabilities);
  CHECK(model.flags(row)[model.find_column("tsh")] == NRBM_FLAG_MISSING && nrbm::format_version() == 1);

  nrbm::Data bars = nrbm::Data::dense({1, 1, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1}, 4);
  nrbm::Recipe recipe("nrbm", {{"hidden", "2"}});
  const nrbm::Model learned = nrbm::fit(bars, recipe).model;
  CHECK(learned.array("weights").size() == 8 && learned.describe().items("/input_names").size() == 4);
  recipe.progress = [](size_t, size_t) -> bool { throw nrbm::Error(NRBM_ERROR_FILE, "the host's own"); };
  CHECK(thrown(NRBM_ERROR_FILE, [&] { nrbm::fit(bars, recipe); }).find("the host's own") != absent);
  CHECK(thrown(NRBM_ERROR_SETTING, [&] { nrbm::fit(bars, "lasso"); }).find("labels") != absent);
  CHECK(thrown(NRBM_ERROR_UNSUPPORTED, [&] { nrbm::Monitor refused(learned); }).find("cannot") != absent);

  auto options = nrbm::sized<nrbm_trainer_options>();
  options.learner = "classrbm";
  options.model = model.get();
  CHECK(nrbm::Trainer(options).model().predict(row).probabilities == probabilities);
  std::vector<uint64_t> memory(nrbm::Trainer::size(options) / 8 + 1);
  CHECK(nrbm::Trainer(options, memory.data(), 8 * memory.size()).model().predict(row).probabilities == probabilities);
  const nrbm_setting misspelt = {"rat", 1};
  options.settings = &misspelt;
  options.settings_len = 1;
  CHECK(thrown(NRBM_ERROR_SETTING, [&] { nrbm::Trainer refused(options); }).find("\"rat\"") != absent);
}
