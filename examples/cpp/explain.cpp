// Predicts for one made-up patient, and says why.
//   explain MODEL.nrbm      a model with the columns "age" and "sex"
#include <iostream>
#include <nrbm.hpp>

int main(int argc, char **argv) try {
  if (argc != 2) return std::cerr << "usage: explain MODEL.nrbm\n", 2;
  const nrbm::Model model = nrbm::Model::load(argv[1]);
  model.self_test();

  nrbm::Row row = model.row();
  row[model.find_column("age")] = nrbm_number(61);
  row[model.find_column("sex")] = nrbm_text("F");

  const nrbm::Prediction prediction = model.predict(row);
  std::cout << model.class_name(prediction.class_index) << ' '
            << prediction.probabilities[prediction.class_index] << '\n';

  const nrbm::Explanation why = model.explain(row);
  std::cout << "log-odds of " << model.class_name(why.class_index) << ": " << why.log_odds << '\n';
  for (size_t column = 0; column < row.size(); column++) {
    std::cout << "  " << model.column(column).name << ' ' << why.contributions[column] << '\n';
  }
} catch (const nrbm::Error &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
