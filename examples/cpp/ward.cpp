// A ward system from end to end, on synthetic patients. It fits a model, validates it at another
// hospital, reads its risk factors, serves it, watches for shift, and recalibrates it under load.
// It needs a library with the analyses, such as the one in a release's archive.
#include <atomic>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <nrbm.hpp>
#include <random>
#include <thread>

namespace {

struct Patient {
  std::string id;
  double age, sex, lactate, sodium;
  bool died;
};

struct Hospital {
  double extra_log_odds, mean_sodium;
  std::mt19937 random;

  double uniform() { return (random() + 0.5) / 4294967296.0; }
  double bell() {
    double sum = -1.5;
    for (int draw = 0; draw < 3; draw++) sum += uniform();
    return 2 * sum;
  }

  Patient admit() {
    Patient one = {"P" + std::to_string(random()), std::floor(40 + 50 * uniform()), std::floor(1 + 2 * uniform()),
                   std::round(10 * std::exp(0.5 + 0.5 * bell())) / 10, std::round(mean_sodium + 3 * bell()), false};
    const double log_odds = 0.06 * (one.age - 65) + 0.8 * one.lactate - 3.2 + extra_log_odds;
    one.died = uniform() < 1 / (1 + std::exp(-log_odds));
    return one;
  }

  // Its records keep an age only as a band.
  nrbm::Data records(int count) {
    nrbm::Data table({"patient_id", "age", "sex", "lactate", "sodium", "died"});
    for (int row = 0; row < count; row++) {
      const Patient one = admit();
      const int decade = static_cast<int>(one.age) / 10 * 10;
      const std::string band = "[" + std::to_string(decade) + "-" + std::to_string(decade + 10) + ")";
      table.add({nrbm_text(one.id.c_str()), nrbm_text(band.c_str()), nrbm_number(one.sex), nrbm_number(one.lactate),
                 nrbm_number(one.sodium), nrbm_text(one.died ? "yes" : "no")});
    }
    return table.role("died", NRBM_ROLE_LABEL);
  }
};

// The model passes over the id, which training left out. A misspelt name would throw.
nrbm::Row row_of(const nrbm::Model &model, const Patient &one) {
  nrbm::Row row = model.row();
  model.set(row, "patient_id", nrbm_text(one.id.c_str()));
  model.set(row, "age", nrbm_number(one.age));
  model.set(row, "sex", nrbm_number(one.sex));
  model.set(row, "lactate", nrbm_number(one.lactate));
  model.set(row, "sodium", nrbm_number(one.sodium));
  return row;
}

float risk_of(const nrbm::Model &model, const Patient &one) {
  return model.predict(row_of(model, one)).probabilities[model.info().positive_class];
}

nrbm::Model fit(const nrbm::Data &records) {
  const nrbm::Report folds = nrbm::evaluate(records);
  std::cout << "AUC in folds " << folds.number("/models/0/auc") << '\n';
  const nrbm::Fitted fitted = nrbm::fit(records, {"classrbm", {{"sensitivity", "0.8"}}});
  std::cout << fitted.messages << '\n';
  nrbm::Update release;
  release.card = {{"name", "Ward mortality"}, {"version", "1.0"}, {"population", "Synthetic patients"}};
  return nrbm::update(fitted.model, release).model;
}

void measure(const nrbm::Model &model, const nrbm::Data &records) {
  const nrbm::Report report = nrbm::validate(model, records);
  std::cout << "version " << model.card().version << ": AUC " << report.number("/models/0/auc")
            << ", observed over expected " << report.number("/models/0/calibration/observed_expected") << '\n';
}

void read_factors(const nrbm::Data &records) {
  const nrbm::Report study = nrbm::stability(records, "net");
  for (const std::string &factor : study.items("/models/0/factors")) {
    if (study.number(factor + "/stands_out") != 1) continue;
    std::cout << "stands out: " << study.text(factor + "/name") << ", odds ratio " << study.number(factor + "/odds_ratio")
              << " for " << study.text(factor + "/contrast") << '\n';
  }
}

void show(const nrbm::Model &model, const Patient &one) {
  const nrbm::Row row = row_of(model, one);
  const size_t age = model.find_column("age"), sex = model.find_column("sex");
  std::cout << model.label(sex, model.find_level(sex, std::to_string(one.sex))) << ", aged "
            << model.label(age, model.find_level(age, std::to_string(one.age))) << ": risk " << risk_of(model, one);
  const nrbm_range range = model.range(row);
  if (range.next_test != NRBM_NO_COLUMN) {
    std::cout << " (" << range.low << " to " << range.high << "), measure " << model.label(range.next_test);
  }
  std::cout << "\nan empty record is called " << model.class_name(model.predict(model.row()).class_index) << '\n';
}

void watch(const nrbm::Model &model, Hospital &hospital) {
  nrbm::Monitor monitor(model);
  for (int row = 0; row < 300; row++) monitor.add(row_of(model, hospital.admit()));
  for (const size_t column : monitor.shifted()) {
    const nrbm_shift shift = monitor.shift(column);
    std::cout << "shifted: " << model.label(column) << ", mean " << shift.mean << " against " << shift.training_mean << '\n';
  }
}

// Workers score while the model in service is swapped. Returns whether each answer was wholly one model's.
bool swap_under_load(const nrbm::Model &old, const nrbm::Model &fresh, const Patient &one) {
  const float expected[2] = {risk_of(old, one), risk_of(fresh, one)};
  nrbm::Current current(old);
  std::atomic<long> answers(0), wrong(0);
  std::atomic<bool> is_open(true);
  std::vector<std::thread> workers;
  for (int worker = 0; worker < 3; worker++) {
    workers.emplace_back([&] {
      for (; is_open; answers++, std::this_thread::yield()) {
        const nrbm::Model model = current.get();
        wrong += risk_of(model, one) != expected[model.info().checksum == fresh.info().checksum];
      }
    });
  }
  for (int swap = 1; swap <= 200; swap++) {
    // A new copy each time, so that the last worker to use one frees it.
    const std::vector<unsigned char> file = (swap % 2 == 0 ? fresh : old).bytes();
    current.replace(nrbm::Model::from_bytes(file.data(), file.size()));
    for (const long before = answers; answers == before;) std::this_thread::yield();
  }
  is_open = false;
  for (std::thread &worker : workers) worker.join();
  std::cout << "200 swaps under load, " << wrong << " wrong answers\n";
  return wrong == 0 && expected[0] != expected[1];
}

}  // namespace

int main() try {
  const nrbm_library_info library = nrbm::library();
  std::cout << std::setprecision(3) << "nrbm " << library.version << " (" << library.commit << ")\n";
  Hospital home = {0, 139, std::mt19937(1)}, other = {-0.9, 133, std::mt19937(2)};

  nrbm::Data records = home.records(2000);
  records.declare("sex", "levels", "1=Male;2=Female").declare("lactate", "unit", "mmol/L");
  records.declare("lactate", "label", "Serum lactate").declare("sodium", "label", "Serum sodium");
  const nrbm::Model model = fit(records);
  const nrbm::Data elsewhere = other.records(1500);
  measure(model, elsewhere);
  read_factors(records);

  const Patient one = {"P0", 74, 2, NAN, 138, false};
  show(model, one);
  watch(model, other);

  nrbm::Update change;
  change.recalibrate = true;
  const nrbm::Model local = nrbm::update(model, change, elsewhere).model;
  measure(local, other.records(1500));
  std::cout << "its parent is the model in service: " << (local.origin().parent == model.identity() ? "yes" : "no") << '\n';
  return swap_under_load(model, local, one) ? 0 : 1;
} catch (const nrbm::Error &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
