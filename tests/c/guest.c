/* The library as a guest in a Linux program: threads, small stacks, fork, the locale and nrbm_fit.
 *   guest [LOCALE]      a locale whose decimal mark is a comma */
#define _POSIX_C_SOURCE 200809L
#include <dirent.h>
#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cohort.h"

enum { ROWS = 200, THREADS = 8, WIDTH = COLUMNS + 1 };

static nrbm_value table[ROWS * WIDTH];
static const char *const names[WIDTH] = {"age", "sex", "tsh", "ward", "diagnoses", "outcome"};
static const uint32_t roles[WIDTH] = {[WARD] = NRBM_ROLE_CATEGORY, [COLUMNS] = NRBM_ROLE_LABEL};
static char message[200];

typedef struct {
  const nrbm_model *model;
  float probabilities[ROWS][2];
} answers;

typedef struct {
  int calls, cancel_at, most_threads;
} watch;

static int running_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  int count = -2; /* . and .. */
  while (readdir(tasks) != NULL) count++;
  closedir(tasks);
  return count;
}

/* A thread that has been joined can stay listed for a moment. */
static void check_alone(void) {
  for (int wait = 0; running_threads() > 1; wait++) CHECK(wait < 1000000 && sched_yield() == 0);
}

static void *answer(void *argument) {
  answers *out = argument;
  float scratch[ROOM];
  nrbm_prediction prediction;
  for (int call = 0; call < 10 * ROWS; call++) {
    OK(nrbm_predict(out->model, table + call % ROWS * WIDTH, COLUMNS, scratch, ROOM,
                    out->probabilities[call % ROWS], 2, &prediction, 1));
  }
  return NULL;
}

static void check_sharing(const nrbm_model *model) {
  static answers serial, each[THREADS];
  pthread_t threads[THREADS];
  serial.model = model;
  answer(&serial);
  for (int at = 0; at < THREADS; at++) {
    each[at].model = model;
    CHECK(pthread_create(&threads[at], NULL, answer, &each[at]) == 0);
  }
  for (int at = 0; at < THREADS; at++) {
    CHECK(pthread_join(threads[at], NULL) == 0 && memcmp(&each[at], &serial, sizeof serial) == 0);
  }
}

/* A batch, with so much scratch beyond the least. */
typedef struct {
  answers found;
  size_t extra;
} batch;

static void *answer_batch(void *argument) {
  static nrbm_value rows[ROWS * COLUMNS];
  static nrbm_prediction predictions[ROWS];
  batch *job = argument;
  const size_t length = info_of(job->found.model).scratch_len + job->extra;
  float *scratch = malloc(length * sizeof *scratch);
  for (unsigned row = 0; row < ROWS; row++) fill_row(rows + row * COLUMNS, row);
  OK(nrbm_predict(job->found.model, rows, COUNT(rows), scratch, length, *job->found.probabilities, 2 * ROWS,
                  predictions, ROWS));
  free(scratch);
  return NULL;
}

static void check_small_stacks(const nrbm_model *model) {
  static const size_t extras[] = {0, 500, NRBM_BATCH_SCRATCH_LEN};
  static answers serial;
  pthread_attr_t small;
  pthread_t thread;
  serial.model = model;
  answer(&serial);
  CHECK(pthread_attr_init(&small) == 0);
  CHECK(pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN > 24576 ? PTHREAD_STACK_MIN : 24576) == 0);
  for (size_t at = 0; at < COUNT(extras); at++) {
    batch job = {{model, {{0}}}, extras[at]};
    CHECK(pthread_create(&thread, &small, answer_batch, &job) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(memcmp(&job.found, &serial, sizeof serial) == 0);
  }
}

static int32_t on_progress(void *context, size_t done, size_t total) {
  watch *seen = context;
  CHECK(done <= total);
  if (seen->calls % 16 == 0 && running_threads() > seen->most_threads) seen->most_threads = running_threads();
  return ++seen->calls == seen->cancel_at;
}

static nrbm_fit_options options_of(const char *learner, size_t threads, watch *seen) {
  static const nrbm_setting settings[] = {{"hidden", 8}, {"epochs", 40}};
  const nrbm_fit_options options = {
      .size = sizeof options,  .learner = learner,
      .names = names,          .names_len = WIDTH,
      .roles = roles,          .roles_len = WIDTH,
      .values = table,         .values_len = COUNT(table),
      .settings = settings,    .settings_len = strcmp(learner, "lasso") && strcmp(learner, "net") ? COUNT(settings) : 0,
      .threads = threads,      .progress = seen ? on_progress : NULL,
      .context = seen,
  };
  return options;
}

static uint32_t checksum_of_fit(size_t threads, watch *seen) {
  const nrbm_fit_options options = options_of("classrbm", threads, seen);
  static answers found;
  nrbm_model *model;
  uint32_t sick;
  int right = 0;
  OK(nrbm_fit(&options, &model, message, sizeof message));
  OK(nrbm_model_find_class(model, "sick", &sick));
  found.model = model;
  answer(&found);
  for (int row = 0; row < ROWS; row++) {
    right += (found.probabilities[row][sick] > 0.5f) == (*table[row * WIDTH + COLUMNS].text == 's');
  }
  CHECK(right > ROWS * 0.8);
  const uint32_t checksum = info_of(model).checksum;
  OK(nrbm_model_free(model));
  return checksum;
}

static void check_every_learner(void) {
  static const char *const learners[] = {"nrbm", "rbm", "nmf", "lasso", "nrbm+lasso", "rbm+lasso", "nmf+lasso",
                                         "net", "nrbm+net"};
  for (size_t at = 0; at < COUNT(learners); at++) {
    const nrbm_fit_options options = options_of(learners[at], 0, NULL);
    nrbm_model *model;
    OK(nrbm_fit(&options, &model, NULL, 0));
    CHECK(info_of(model).classes == (strstr(learners[at], "lasso") || strstr(learners[at], "net") ? 2 : 0));
    OK(nrbm_model_free(model));
  }
}

static void expect_refusal(nrbm_fit_options options, nrbm_status status, const char *words) {
  nrbm_model *model = NULL;
  EXPECT(status, nrbm_fit(&options, &model, message, sizeof message));
  CHECK(model == NULL && strstr(message, words) != NULL);
}

static void check_refused_fits(void) {
  static const nrbm_setting unused[] = {{"beta", 0.1}}, negative[] = {{"rate", -0.5}};
  watch seen = {.cancel_at = 3};
  expect_refusal(options_of("classrbm", 2, &seen), NRBM_ERROR_CANCELLED, "");
  CHECK(seen.calls == 3);

  const nrbm_fit_options good = options_of("classrbm", 0, NULL);
  nrbm_fit_options bad;
  bad = good, bad.size--, expect_refusal(bad, NRBM_ERROR_STRUCT_SIZE, "size");
  bad = good, bad.learner = "svm", expect_refusal(bad, NRBM_ERROR_NOT_FOUND, "classrbm");
  bad = good, bad.values_len--, expect_refusal(bad, NRBM_ERROR_LENGTH, "length");
  bad = good, bad.values_len = 0, expect_refusal(bad, NRBM_ERROR_DATA, "rows");
  bad = good, bad.roles_len = 0, expect_refusal(bad, NRBM_ERROR_SETTING, "label");
  bad = good, bad.settings = unused, bad.settings_len = 1, expect_refusal(bad, NRBM_ERROR_SETTING, "beta");
  bad.settings = negative, expect_refusal(bad, NRBM_ERROR_SETTING, "-0.5");
  table[WIDTH + TSH] = nrbm_level(0);
  expect_refusal(good, NRBM_ERROR_VALUE, "row 1 (from 0), column tsh");
}

int main(int argc, char **argv) {
  for (unsigned row = 0; row < ROWS; row++) {
    nrbm_value *values = table + row * WIDTH;
    fill_row(values, row);
    values[COLUMNS] = nrbm_text(values[AGE].number + 8 * values[TSH].number > 80 ? "sick" : "well");
  }
  watch seen = {0, 0, 0};
  const uint32_t checksum = checksum_of_fit(0, &seen);
  CHECK(seen.calls > 0 && seen.most_threads == 1 && fegetround() == FE_TONEAREST);

  if (argc > 1) CHECK(setlocale(LC_ALL, argv[1]) != NULL && *localeconv()->decimal_point == ',');
  CHECK(checksum_of_fit(3, &seen) == checksum);
  check_alone();

  int status;
  const pid_t child = fork();
  if (child == 0) alarm(300), _exit(checksum_of_fit(3, NULL) != checksum);
  CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);

  nrbm_model *model = load("classrbm.nrbm", NULL);
  check_sharing(model);
  check_small_stacks(model);
  OK(nrbm_model_free(model));
  check_every_learner();
  check_refused_fits();
  return 0;
}
