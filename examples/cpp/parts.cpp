// Learns the parts of synthetic rows with a nonnegative RBM, step by step.
#include <iostream>
#include <nrbm.hpp>

int main() try {
  const std::vector<float> rows = {1, 1, 0, 0, 0, 0, 1, 1}, means(4, 0.5f);
  const std::vector<nrbm_setting> settings = {{"hidden", 2}, {"rate", 0.5}};

  auto options = nrbm::sized<nrbm_trainer_options>();
  options.learner = "nrbm";
  options.inputs = 4;
  options.settings = settings.data();
  options.settings_len = settings.size();
  options.input_means = means.data();
  options.input_means_len = means.size();
  nrbm::Trainer trainer(options);

  auto batch = nrbm::sized<nrbm_batch>();
  batch.values = rows.data();
  batch.values_len = rows.size();
  while (trainer.info().steps < 300) trainer.step(batch);

  const nrbm::Row row = {nrbm_number(1), nrbm_number(1), nrbm_number(0), nrbm_number(0)};
  const nrbm::Model model = trainer.model();
  for (float posterior : model.transform(row).values) std::cout << posterior << '\n';

  // A part is a column of the weights.
  const std::vector<float> weights = model.array("weights");
  for (size_t unit = 0; unit < 2; unit++) {
    std::cout << "part " << unit + 1 << ':';
    for (size_t input = 0; input < 4; input++) std::cout << ' ' << weights[2 * input + unit];
    std::cout << '\n';
  }
} catch (const nrbm::Error &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
