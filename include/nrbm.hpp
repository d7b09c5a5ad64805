// nrbm for hosted C++11: ownership, vectors and exceptions over nrbm.h, whose rules apply.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef NRBM_HPP
#define NRBM_HPP

#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "nrbm.h"

namespace nrbm {

/// Thrown for any status but NRBM_OK.
class Error : public std::runtime_error {
 public:
  explicit Error(nrbm_status status, const std::string &detail = "")
      : std::runtime_error(nrbm_status_message(status) + (detail.empty() || detail == nrbm_status_message(status) ? "" : ": " + detail)),
        status_(status) {}
  nrbm_status status() const noexcept { return status_; }

 private:
  nrbm_status status_;
};

inline void check(nrbm_status status, const char *detail = "") {
  if (status != NRBM_OK) throw Error(status, detail);
}

/// A zeroed struct with its `size` set, such as `sized<nrbm_batch>()`.
template <class Struct>
Struct sized() {
  Struct value = Struct();
  value.size = sizeof value;
  return value;
}

/// The library that is linked: its version, commit and features.
inline nrbm_library_info library() {
  nrbm_library_info info = sized<nrbm_library_info>();
  check(nrbm_get_library_info(&info));
  return info;
}

/// The latest format of model file that it reads.
inline uint32_t format_version() {
  uint32_t release = 0, format = 0;
  check(nrbm_version(&release, &format));
  return format;
}

/// A value for each column. Text is borrowed, so it must outlive the calls that read the row.
using Row = std::vector<nrbm_value>;

struct Prediction : nrbm_prediction {
  std::vector<float> probabilities;
};

struct Explanation : nrbm_explanation {
  std::vector<float> contributions;
};

struct Features {
  std::vector<float> values;
  uint32_t flags;
};

class Model;

/// A result, as its command's --json gives it. A `pointer` is as in "/models/0/auc". Copies share it.
class Report {
 public:
  /// Takes over a report that the library allocated.
  explicit Report(nrbm_report *owned) : report_(owned, nrbm_report_free) {}
  const nrbm_report *get() const noexcept { return report_.get(); }

  std::string json() const { return text(""); }

  /// A string as it is, and anything else as JSON.
  std::string text(const std::string &pointer) const {
    size_t needed = 0;
    check(nrbm_report_get_text(get(), pointer.c_str(), nullptr, 0, &needed), pointer.c_str());
    std::string found(needed, '\0');
    check(nrbm_report_get_text(get(), pointer.c_str(), &found[0], found.size(), &needed));
    return found.erase(needed - 1);
  }

  /// True is 1, false is 0, and null is NaN.
  double number(const std::string &pointer) const {
    double found = 0;
    check(nrbm_report_get_number(get(), pointer.c_str(), &found), pointer.c_str());
    return found;
  }

  /// The pointer of each item of a list.
  std::vector<std::string> items(const std::string &pointer) const {
    size_t length = 0;
    check(nrbm_report_get_length(get(), pointer.c_str(), &length), pointer.c_str());
    std::vector<std::string> found;
    for (size_t at = 0; at < length; at++) found.push_back(pointer + "/" + std::to_string(at));
    return found;
  }

  /// A study's HTML, if its options asked for a page.
  std::string page() const {
    const char *html = nullptr;
    check(nrbm_report_get_page(get(), &html), "page");
    return html;
  }

  /// The averaged model of a study of stability.
  inline Model model() const;

 private:
  std::shared_ptr<nrbm_report> report_;
};

/// An immutable model. Copies share it, and any number of threads may call it at once.
/// Each call allocates its result: where that matters, pass `get()` to the C functions.
class Model {
 public:
  /// Takes over a model that the library allocated.
  explicit Model(nrbm_model *owned) : Model(std::shared_ptr<nrbm_model>(owned, nrbm_model_free)) {}

  static Model load(const std::string &path, const char *kernel = nullptr) {
    nrbm_model *model = nullptr;
    check(nrbm_model_load(path.c_str(), kernel, &model), path.c_str());
    return Model(model);
  }

  static Model from_bytes(const void *bytes, size_t length, const char *kernel = nullptr) {
    nrbm_model *model = nullptr;
    check(nrbm_model_new(bytes, length, kernel, &model));
    return Model(model);
  }

  /// Uses a file where it lies, at a multiple of 4. It must outlive the model and every copy.
  static Model open(const void *bytes, size_t length, const char *kernel = nullptr) {
    size_t size = 0;
    check(nrbm_model_size(&size));
    const auto memory = std::make_shared<std::vector<uint64_t>>(size / 8 + 1);
    nrbm_model *model = nullptr;
    check(nrbm_model_open(bytes, length, kernel, memory->data(), size, &model));
    return Model(std::shared_ptr<nrbm_model>(memory, model));
  }

  const nrbm_model *get() const noexcept { return model_.get(); }
  const nrbm_model_info &info() const noexcept { return info_; }

  /// The model file, to store or send.
  std::vector<unsigned char> bytes() const {
    const unsigned char *start = static_cast<const unsigned char *>(info_.bytes);
    return std::vector<unsigned char>(start, start + info_.bytes_len);
  }

  /// A row with every value missing.
  Row row() const { return Row(info_.columns, nrbm_missing()); }

  size_t find_column(const std::string &name) const {
    size_t index = 0;
    check(nrbm_model_find_column(get(), name.c_str(), &index), name.c_str());
    return index;
  }

  /// Sets a row's value by its column's name. It returns false for a column that training left
  /// out, and throws for a name that training never had.
  bool set(Row &row, const std::string &name, nrbm_value value) const {
    size_t index = 0;
    const nrbm_status status = nrbm_model_match_column(get(), name.c_str(), &index);
    if (status == NRBM_ERROR_UNUSED) return false;
    check(status, name.c_str());
    row.at(index) = value;
    return true;
  }

  uint32_t find_level(size_t column, const std::string &name) const {
    uint32_t level = 0;
    check(nrbm_model_find_level(get(), column, name.c_str(), &level), name.c_str());
    return level;
  }

  std::string level_name(size_t column, uint32_t level) const {
    const char *name = nullptr;
    check(nrbm_model_level_name(get(), column, level, &name));
    return name;
  }

  /// What a screen should call a column.
  std::string label(size_t column) const {
    const char *text = nullptr;
    check(nrbm_model_column_label(get(), column, &text));
    return text;
  }

  /// What it should call one of the column's levels.
  std::string label(size_t column, uint32_t level) const {
    const char *text = nullptr;
    check(nrbm_model_level_label(get(), column, level, &text));
    return text;
  }

  uint32_t find_class(const std::string &name) const {
    uint32_t index = 0;
    check(nrbm_model_find_class(get(), name.c_str(), &index), name.c_str());
    return index;
  }

  nrbm_column_info column(size_t index) const {
    nrbm_column_info column = sized<nrbm_column_info>();
    check(nrbm_model_get_column(get(), index, &column));
    return column;
  }

  nrbm_column_meaning meaning(size_t index) const {
    nrbm_column_meaning meaning = sized<nrbm_column_meaning>();
    check(nrbm_model_get_meaning(get(), index, &meaning));
    return meaning;
  }

  /// The file's SHA-256, in hexadecimal.
  std::string identity() const {
    char text[NRBM_IDENTITY_LEN];
    check(nrbm_model_identity(get(), text, sizeof text));
    return text;
  }

  /// The release that wrote it, and the model that it is an update of.
  nrbm_origin origin() const {
    nrbm_origin origin = sized<nrbm_origin>();
    check(nrbm_model_get_origin(get(), &origin));
    return origin;
  }

  /// An array of parameters, such as "weights" or "coefficients".
  std::vector<float> array(const std::string &name) const {
    size_t needed = 0;
    check(nrbm_model_get_array(get(), name.c_str(), nullptr, 0, &needed), name.c_str());
    std::vector<float> values(needed);
    check(nrbm_model_get_array(get(), name.c_str(), values.data(), values.size(), &needed));
    return values;
  }

  /// What `nrbm inspect --json` gives.
  Report describe() const {
    nrbm_report *report = nullptr;
    check(nrbm_model_describe(get(), &report));
    return Report(report);
  }

  bool has_card() const {
    nrbm_card card = sized<nrbm_card>();
    return nrbm_model_get_card(get(), &card) == NRBM_OK;
  }

  /// Its strings last as long as the model.
  nrbm_card card() const {
    nrbm_card card = sized<nrbm_card>();
    check(nrbm_model_get_card(get(), &card), "card");
    return card;
  }

  std::string class_name(uint32_t index) const {
    const char *name = nullptr;
    check(nrbm_model_class_name(get(), index, &name));
    return name;
  }

  void self_test() const {
    std::vector<float> scratch(info_.scratch_len);
    check(nrbm_self_test(get(), scratch.data(), scratch.size()));
  }

  Prediction predict(const Row &row) const {
    Prediction result = Prediction();
    result.probabilities = apply(nrbm_predict, row, info_.classes, &result);
    return result;
  }

  /// For the time to an event: a row's risk by each of these times, or by the model's own horizons.
  std::vector<float> risks(const Row &row, std::vector<float> times = {}) const {
    if (times.empty()) times = array("horizons");
    std::vector<float> scratch(info_.scratch_len + times.size()), found(times.size());
    uint32_t flags = 0;
    check(nrbm_predict_risks(get(), row.data(), row.size(), times.data(), times.size(), scratch.data(), scratch.size(),
                             found.data(), found.size(), &flags, 1));
    return found;
  }

  /// Many rows at once, which is faster.
  std::vector<Prediction> predict(const std::vector<Row> &rows) const {
    Row values;
    for (const Row &row : rows) {
      if (row.size() != info_.columns) throw Error(NRBM_ERROR_LENGTH);
      values.insert(values.end(), row.begin(), row.end());
    }
    std::vector<float> scratch(info_.scratch_len + NRBM_BATCH_SCRATCH_LEN), all(rows.size() * info_.classes);
    std::vector<nrbm_prediction> found(rows.size());
    check(nrbm_predict(get(), values.data(), values.size(), scratch.data(), scratch.size(), all.data(),
                       all.size(), found.data(), found.size()));
    std::vector<Prediction> results(rows.size());
    for (size_t at = 0; at < rows.size(); at++) {
      static_cast<nrbm_prediction &>(results[at]) = found[at];
      results[at].probabilities.assign(all.data() + at * info_.classes, all.data() + (at + 1) * info_.classes);
    }
    return results;
  }

  /// The NRBM_FLAG_* of each of a row's values.
  std::vector<uint32_t> flags(const Row &row) const {
    std::vector<uint32_t> found(row.size());
    check(nrbm_check_values(get(), row.data(), row.size(), found.data(), found.size()));
    return found;
  }

  /// What the risk could be once the row's blanks were measured. It is not a confidence interval.
  nrbm_range range(const Row &row) const {
    std::vector<float> scratch(info_.explain_scratch_len);
    nrbm_range result = nrbm_range();
    check(nrbm_predict_range(get(), row.data(), row.size(), scratch.data(), scratch.size(), &result, 1));
    return result;
  }

  Explanation explain(const Row &row) const {
    Explanation result = Explanation();
    result.contributions = apply(nrbm_explain, row, info_.columns, &result);
    return result;
  }

  Features transform(const Row &row) const {
    Features result = Features();
    result.values = apply(nrbm_transform, row, info_.features, &result.flags);
    return result;
  }

  /// The inputs in [0, 1] that a row is encoded as.
  Features encode(const Row &row) const {
    Features result = Features();
    result.values = apply(nrbm_encode, row, info_.inputs, &result.flags);
    return result;
  }

  /// Those inputs as an RBM rebuilds them.
  Features reconstruct(const Row &row) const {
    Features result = Features();
    result.values = apply(nrbm_reconstruct, row, info_.inputs, &result.flags);
    return result;
  }

  nrbm_row_score score(const Row &row) const {
    std::vector<float> scratch(info_.scratch_len);
    nrbm_row_score score = nrbm_row_score();
    check(nrbm_score(get(), row.data(), row.size(), scratch.data(), scratch.size(), &score, 1));
    return score;
  }

 private:
  explicit Model(std::shared_ptr<nrbm_model> model) : model_(std::move(model)), info_(sized<nrbm_model_info>()) {
    check(nrbm_model_get_info(get(), &info_));
  }

  template <class Function, class Result>
  std::vector<float> apply(Function function, const Row &row, size_t width, Result *result) const {
    std::vector<float> scratch(info_.explain_scratch_len), numbers(width);
    check(function(get(), row.data(), row.size(), scratch.data(), scratch.size(), numbers.data(),
                   numbers.size(), result, 1));
    return numbers;
  }

  std::shared_ptr<nrbm_model> model_;
  nrbm_model_info info_;
};

inline Model Report::model() const {
  nrbm_model *model = nullptr;
  check(nrbm_report_get_model(get(), &model), "model");
  return Model(model);
}

/// The model in service. Any thread may replace it while others use it: each keeps the one that it took.
/// Positions of columns and levels hold for one model only, so build a row with the one that predicts it.
class Current {
 public:
  explicit Current(Model model) : model_(std::move(model)) {}

  Model get() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    return model_;
  }

  /// Puts a model in service, unless it fails its self-test.
  void replace(Model model) {
    model.self_test();
    const std::lock_guard<std::mutex> lock(mutex_);
    std::swap(model_, model);
  }

 private:
  mutable std::mutex mutex_;
  Model model_;
};

/// Watches rows for shifted columns, for one thread at a time. Adding a row allocates nothing.
class Monitor {
 public:
  explicit Monitor(Model model) : model_(std::move(model)) {
    size_t size = 0;
    check(nrbm_monitor_size(model_.get(), &size));
    memory_.resize(size / 8 + 1);
    reset();
  }
  Monitor(Monitor &&) = default;
  Monitor &operator=(Monitor &&) = default;

  /// Forgets the rows so far.
  void reset() { check(nrbm_monitor_init(model_.get(), memory_.data(), 8 * memory_.size(), &monitor_)); }
  void add(const Row &row) { check(nrbm_monitor_add(monitor_, row.data(), row.size())); }

  nrbm_shift shift(size_t column) const {
    nrbm_shift shift = sized<nrbm_shift>();
    check(nrbm_monitor_get_shift(monitor_, column, &shift));
    return shift;
  }

  /// The columns that have shifted.
  std::vector<size_t> shifted() const {
    std::vector<size_t> columns;
    for (size_t column = 0; column < model_.info().columns; column++) {
      if (shift(column).shifted != 0) columns.push_back(column);
    }
    return columns;
  }

 private:
  Model model_;
  std::vector<uint64_t> memory_;
  nrbm_monitor *monitor_ = nullptr;
};

/// Rows to fit, study or update a model on: a table of values, or a matrix of floats. It copies every text.
class Data {
 public:
  /// An empty table with these columns.
  explicit Data(const std::vector<std::string> &columns) : roles_(columns.size(), NRBM_ROLE_AUTO) {
    for (const std::string &name : columns) names_.push_back(kept(name));
  }

  /// Row after row of so many floats.
  static Data dense(std::vector<float> values, size_t width) { return sparse({}, {}, std::move(values), width); }

  /// Compressed sparse rows, as `nrbm_batch` has them.
  static Data sparse(std::vector<size_t> starts, std::vector<uint32_t> indices, std::vector<float> values, size_t width) {
    Data data{std::vector<std::string>()};
    data.starts_ = std::move(starts), data.indices_ = std::move(indices), data.floats_ = std::move(values);
    data.width_ = width;
    return data;
  }

  /// Gives a matrix each row's class, and perhaps the classes' names.
  Data &labels(std::vector<uint32_t> labels, const std::vector<std::string> &classes = {}) {
    labels_ = std::move(labels);
    classes_.clear();
    for (const std::string &name : classes) classes_.push_back(kept(name));
    return *this;
  }

  /// Adds a row to a table.
  Data &add(const Row &row) {
    if (row.size() != names_.size()) throw Error(NRBM_ERROR_LENGTH);
    for (const nrbm_value &value : row) {
      const bool is_text = value.kind == NRBM_VALUE_TEXT && value.text != nullptr;
      values_.push_back(is_text ? nrbm_text(kept(value.text)) : value);
    }
    return *this;
  }

  /// Gives a table's column one of NRBM_ROLE_*.
  Data &role(const std::string &column, uint32_t role) {
    for (size_t at = 0; at < names_.size(); at++) {
      if (column == names_[at]) return roles_[at] = role, *this;
    }
    throw Error(NRBM_ERROR_NOT_FOUND, column);
  }

  /// One cell of a data dictionary, such as ("weight", "unit", "kg").
  Data &declare(const std::string &column, const std::string &field, const std::string &value) {
    declarations_.push_back(nrbm_declaration{kept(column), kept(field), kept(value)});
    return *this;
  }

  /// The positive class: a label, several with commas between, or a comparison such as ">0".
  Data &positive(const std::string &rule) { return positive_ = kept(rule), *this; }
  /// With NRBM_ROLE_TIME: the labels that mean no event yet, and those that rule the event out.
  Data &censored(const std::string &labels) { return censored_ = kept(labels), *this; }
  Data &competing(const std::string &labels) { return competing_ = kept(labels), *this; }

  /// Options that point to these rows, and to `batch` if they are a matrix.
  nrbm_fit_options options(nrbm_batch &batch) const {
    nrbm_fit_options options = sized<nrbm_fit_options>();
    options.names = names_.data(), options.names_len = names_.size();
    options.roles = roles_.data(), options.roles_len = roles_.size();
    options.values = values_.data(), options.values_len = values_.size();
    options.declarations = declarations_.data(), options.declarations_len = declarations_.size();
    options.class_names = classes_.data(), options.class_names_len = classes_.size();
    options.positive = positive_, options.censored = censored_, options.competing = competing_;
    batch = sized<nrbm_batch>();
    batch.values = floats_.data(), batch.values_len = floats_.size();
    batch.starts = starts_.data(), batch.starts_len = starts_.size();
    batch.indices = indices_.data(), batch.indices_len = indices_.size();
    batch.labels = labels_.data(), batch.labels_len = labels_.size();
    options.rows = width_ != 0 ? &batch : nullptr, options.inputs = width_;
    return options;
  }

 private:
  const char *kept(const std::string &text) {
    // Copies share their texts until one of them adds its own.
    if (texts_.empty() || texts_.back().use_count() > 1) texts_.push_back(std::make_shared<std::set<std::string>>());
    return texts_.back()->insert(text).first->c_str();
  }

  std::vector<std::shared_ptr<std::set<std::string>>> texts_;
  std::vector<const char *> names_, classes_;
  std::vector<uint32_t> roles_, indices_, labels_;
  Row values_;
  std::vector<nrbm_declaration> declarations_;
  const char *positive_ = nullptr, *censored_ = nullptr, *competing_ = nullptr;
  std::vector<float> floats_;
  std::vector<size_t> starts_;
  size_t width_ = 0;
};

/// Names and their values, such as {{"hidden", "40"}, {"seed", "1"}}.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// How to fit, alone or within a study.
struct Recipe {
  /// A study takes several learners with commas between them, or none for its usual ones.
  Recipe(std::string name = "", Settings given = {}) : learner(std::move(name)), settings(std::move(given)) {}
  Recipe(const char *name) : learner(name) {}

  std::string learner;
  /// docs/settings.md lists them.
  Settings settings;
  size_t threads = 1;
  const char *kernel = nullptr;
  /// Is told the work done and the total, and returns false to cancel. What it throws is thrown again by the job.
  std::function<bool(size_t, size_t)> progress;
};

/// A new model, and the warnings and notes that came with it, a line each.
struct Fitted {
  Model model;
  std::string messages;
};

namespace detail {

enum { MESSAGE_LEN = 1 << 14 };

inline std::vector<nrbm_text_setting> in_c(const Settings &settings) {
  std::vector<nrbm_text_setting> found;
  for (const auto &one : settings) found.push_back(nrbm_text_setting{one.first.c_str(), one.second.c_str()});
  return found;
}

/// Calls `job(options, result, message, message_len)`, and returns its result and message.
template <class Result, class Job>
std::pair<Result *, std::string> run(const Data &data, const Recipe &recipe, Job job) {
  struct Watch {
    const Recipe &recipe;
    std::exception_ptr thrown;
  } watch = {recipe, nullptr};
  nrbm_batch batch;
  nrbm_fit_options options = data.options(batch);
  const std::vector<nrbm_text_setting> settings = in_c(recipe.settings);
  options.learner = recipe.learner.empty() ? nullptr : recipe.learner.c_str();
  options.text_settings = settings.data(), options.text_settings_len = settings.size();
  options.threads = recipe.threads, options.kernel = recipe.kernel, options.context = &watch;
  options.progress = [](void *context, size_t done, size_t total) -> int32_t {
    Watch &own = *static_cast<Watch *>(context);
    try {
      return own.recipe.progress && !own.recipe.progress(done, total);
    } catch (...) {
      return own.thrown = std::current_exception(), 1;
    }
  };
  Result *result = nullptr;
  std::vector<char> message(MESSAGE_LEN);
  const nrbm_status status = job(&options, &result, message.data(), message.size());
  if (status != NRBM_OK && watch.thrown) std::rethrow_exception(watch.thrown);
  check(status, message.data());
  return {result, message.data()};
}

template <class Function>
Report study(const Data &data, const Recipe &recipe, nrbm_study_options asked, const Data *test, Function function) {
  nrbm_batch batch;
  const nrbm_fit_options tested = test != nullptr ? test->options(batch) : nrbm_fit_options();
  asked.size = sizeof asked;
  if (test != nullptr) asked.test = &tested;
  const auto job = [&](const nrbm_fit_options *options, nrbm_report **report, char *message, size_t length) {
    return function(options, &asked, report, message, length);
  };
  return Report(run<nrbm_report>(data, recipe, job).first);
}

}  // namespace detail

/// As `nrbm train`.
inline Fitted fit(const Data &data, const Recipe &recipe) {
  const auto found = detail::run<nrbm_model>(data, recipe, nrbm_fit);
  return Fitted{Model(found.first), found.second};
}

/// As `nrbm evaluate`: in folds, or on the `test` rows.
inline Report evaluate(const Data &data, const Recipe &recipe = {}, nrbm_study_options study = {}, const Data *test = nullptr) {
  return detail::study(data, recipe, study, test, nrbm_evaluate);
}

/// As `nrbm stability`.
inline Report stability(const Data &data, const Recipe &recipe = {}, nrbm_study_options study = {}, const Data *test = nullptr) {
  return detail::study(data, recipe, study, test, nrbm_stability);
}

/// As `nrbm validate`.
inline Report validate(const Model &model, const Data &data, nrbm_study_options study = {}) {
  return detail::study(data, {}, study, nullptr, [&](const nrbm_fit_options *options, const nrbm_study_options *asked,
                                                     nrbm_report **report, char *message, size_t length) {
    return nrbm_validate(model.get(), options, asked, report, message, length);
  });
}

/// What to change in a model, as `nrbm_update_options` has it.
struct Update {
  bool recalibrate = false;
  float threshold = 0;
  double sensitivity = 0, prevalence = 0;
  Settings card;
  bool integer = false;
};

/// As `nrbm update`. A card, a fixed threshold and a prevalence need no table.
inline Fitted update(const Model &model, const Update &change, const Data &table = Data(std::vector<std::string>())) {
  const auto job = [&](const nrbm_fit_options *rows, nrbm_model **updated, char *message, size_t length) {
    const std::vector<nrbm_text_setting> card = detail::in_c(change.card);
    nrbm_update_options options = sized<nrbm_update_options>();
    options.rows = rows, options.integer = change.integer;
    options.recalibrate = change.recalibrate, options.threshold = change.threshold;
    options.sensitivity = change.sensitivity, options.prevalence = change.prevalence;
    options.card = card.data(), options.card_len = card.size();
    return nrbm_update(model.get(), &options, updated, message, length);
  };
  const auto found = detail::run<nrbm_model>(table, {}, job);
  return Fitted{Model(found.first), found.second};
}

/// A learner in training, for one thread at a time. `options.model` must outlive it.
class Trainer {
 public:
  explicit Trainer(const nrbm_trainer_options &options) : trainer_(nullptr, nrbm_trainer_free) {
    char why[200] = "";
    check(nrbm_trainer_diagnose(&options, why, sizeof why), why);
    nrbm_trainer *trainer = nullptr;
    check(nrbm_trainer_new(&options, &trainer));
    trainer_.reset(trainer);
  }

  /// The bytes of memory that the next constructor needs.
  static size_t size(const nrbm_trainer_options &options) {
    size_t bytes = 0;
    check(nrbm_trainer_size(&options, &bytes));
    return bytes;
  }

  /// In the caller's memory, which must outlive it.
  Trainer(const nrbm_trainer_options &options, void *memory, size_t length)
      : trainer_(nullptr, [](nrbm_trainer *) -> nrbm_status { return NRBM_OK; }) {
    nrbm_trainer *trainer = nullptr;
    check(nrbm_trainer_init(&options, memory, length, &trainer));
    trainer_.reset(trainer);
  }

  nrbm_trainer *get() noexcept { return trainer_.get(); }
  void step(const nrbm_batch &batch) { check(nrbm_trainer_step(get(), &batch)); }
  /// For "nmf" and "lasso", which took their rows at the start.
  void step() { check(nrbm_trainer_step(get(), nullptr)); }
  void set_rate(float rate) { check(nrbm_trainer_set_rate(get(), rate)); }

  nrbm_trainer_info info() const {
    nrbm_trainer_info info = sized<nrbm_trainer_info>();
    check(nrbm_trainer_get_info(trainer_.get(), &info));
    return info;
  }

  std::vector<unsigned char> save(uint32_t mode = NRBM_SAVE_MODEL) {
    std::vector<unsigned char> file(info().checkpoint_len);
    size_t written = 0;
    check(nrbm_trainer_save(get(), mode, file.data(), file.size(), &written));
    file.resize(written);
    return file;
  }

  /// The model so far.
  Model model() {
    const std::vector<unsigned char> file = save();
    return Model::from_bytes(file.data(), file.size());
  }

 private:
  std::unique_ptr<nrbm_trainer, decltype(&nrbm_trainer_free)> trainer_;
};

}  // namespace nrbm

#endif
