// nrbm for hosted C++11: ownership, vectors and exceptions over nrbm.h, whose rules apply.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef NRBM_HPP
#define NRBM_HPP

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "nrbm.h"

namespace nrbm {

/// Thrown for any status but NRBM_OK.
class Error : public std::runtime_error {
 public:
  explicit Error(nrbm_status status, const std::string &detail = "")
      : std::runtime_error(nrbm_status_message(status) + (detail.empty() ? "" : ": " + detail)),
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

/// An immutable model. Copies share it, and any number of threads may call it at once.
/// Each call allocates its result: where that matters, pass `get()` to the C functions.
class Model {
 public:
  /// Takes over a model that the library allocated.
  explicit Model(nrbm_model *owned)
      : model_(owned, nrbm_model_free), info_(sized<nrbm_model_info>()) {
    check(nrbm_model_get_info(owned, &info_));
  }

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

  const nrbm_model *get() const noexcept { return model_.get(); }
  const nrbm_model_info &info() const noexcept { return info_; }

  /// A row with every value missing.
  Row row() const { return Row(info_.columns, nrbm_missing()); }

  size_t find_column(const std::string &name) const {
    size_t index = 0;
    check(nrbm_model_find_column(get(), name.c_str(), &index), name.c_str());
    return index;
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

  nrbm_trainer *get() noexcept { return trainer_.get(); }
  void step(const nrbm_batch &batch) { check(nrbm_trainer_step(get(), &batch)); }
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
