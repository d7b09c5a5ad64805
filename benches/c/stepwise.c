/* Times an epoch of stepwise training on dense floats, and prints its seconds.
 *   stepwise IMAGES.idx HIDDEN
 * Set it beside `nrbm bench IMAGES.idx --hidden HIDDEN --threads 1 --rate 0.1`. */
#define _POSIX_C_SOURCE 200809L
#include "rows.h"

enum { BATCH = 100, EPOCHS = 3 };

int main(int argc, char **argv) {
  FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  unsigned char header[16];
  if (file == NULL || fread(header, 1, sizeof header, file) != sizeof header) return fputs("usage: stepwise IMAGES.idx HIDDEN\n", stderr), 2;
  const size_t rows = (size_t)header[5] << 16 | header[6] << 8 | header[7], width = (size_t)header[11] * header[15];
  float *values = calloc(rows * width, sizeof *values), *means = calloc(width, sizeof *means);
  if (values == NULL || means == NULL) return 1;
  for (size_t at = 0; at < rows * width; at++) means[at % width] += (values[at] = (float)getc(file) / 255) / (float)rows;

  const nrbm_setting hidden = {"hidden", atof(argv[2])};
  const nrbm_trainer_options options = {.size = sizeof options, .learner = "nrbm", .inputs = width, .settings = &hidden,
                                        .settings_len = 1, .input_means = means, .input_means_len = width};
  nrbm_trainer *trainer;
  expect_success(nrbm_trainer_new(&options, &trainer));
  double best = 1e30;
  for (int epoch = 0; epoch < EPOCHS; epoch++) {
    const double start = microseconds();
    for (size_t first = 0; first + BATCH <= rows; first += BATCH) {
      const nrbm_batch batch = {.size = sizeof batch, .values = values + first * width, .values_len = BATCH * width};
      expect_success(nrbm_trainer_step(trainer, &batch));
    }
    const double taken = microseconds() - start;
    best = taken < best ? taken : best;
  }
  return printf("%g\n", 1e-6 * best) < 0;
}
