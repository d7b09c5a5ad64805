/* Each mistake gets its own status, and leaves every output as it was. */
#include <math.h>

#include "cohort.h"

#define REFUSED(status, call) (EXPECT(NRBM_ERROR_##status, call), CHECK(untouched(&out, sizeof out)))
#define MISALIGNED(pointer) ((void *)((uintptr_t)(pointer) + 1))

enum { ROWS = 3, VALUES = ROWS * COLUMNS };

/* Every output of every call. */
static struct {
  uint64_t memory[NRBM_MODEL_WORDS];
  float numbers[ROOM];
  nrbm_explanation results[VALUES];
  nrbm_model *model;
  const char *name;
  size_t size;
  uint32_t index;
} out;

static float scratch[ROOM];
static nrbm_value rows[VALUES];
static uint64_t file[2000], zeros[NRBM_MODEL_WORDS];

/* The four calls on rows differ only in the type of their last array. */
typedef nrbm_status (*row_call)(const nrbm_model *, const nrbm_value *, size_t, float *, size_t,
                                float *, size_t, void *, size_t);
#define ADAPT(name)                                                                              \
  static nrbm_status name(const nrbm_model *model, const nrbm_value *values, size_t values_len,  \
                          float *work, size_t work_len, float *numbers, size_t numbers_len,      \
                          void *results, size_t count) {                                         \
    return nrbm_##name(model, values, values_len, work, work_len, numbers, numbers_len, results, \
                       count);                                                                   \
  }
ADAPT(predict)
ADAPT(transform)
ADAPT(explain)
ADAPT(encode)

static void check_row_call(row_call call, const nrbm_model *model, size_t width, size_t room) {
  const size_t count = ROWS * width;
  float *const numbers = out.numbers;
  void *const results = out.results;
  REFUSED(NULL, call(NULL, rows, VALUES, scratch, room, numbers, count, results, ROWS));
  REFUSED(NULL, call(model, NULL, VALUES, scratch, room, numbers, count, results, ROWS));
  REFUSED(NULL, call(model, rows, VALUES, NULL, room, numbers, count, results, ROWS));
  REFUSED(NULL, call(model, rows, VALUES, scratch, room, NULL, count, results, ROWS));
  REFUSED(NULL, call(model, rows, VALUES, scratch, room, numbers, count, NULL, ROWS));
  REFUSED(ALIGNMENT, call(MISALIGNED(model), rows, VALUES, scratch, room, numbers, count, results, ROWS));
  REFUSED(ALIGNMENT, call(model, MISALIGNED(rows), VALUES, scratch, room, numbers, count, results, ROWS));
  REFUSED(ALIGNMENT, call(model, rows, VALUES, MISALIGNED(scratch), room, numbers, count, results, ROWS));
  REFUSED(ALIGNMENT, call(model, rows, VALUES, scratch, room, MISALIGNED(numbers), count, results, ROWS));
  REFUSED(ALIGNMENT, call(model, rows, VALUES, scratch, room, numbers, count, MISALIGNED(results), ROWS));
  REFUSED(HANDLE, call((void *)zeros, rows, VALUES, scratch, room, numbers, count, results, ROWS));
  REFUSED(LENGTH, call(model, rows, VALUES - 1, scratch, room, numbers, count, results, ROWS));
  REFUSED(LENGTH, call(model, rows, (size_t)-1, scratch, room, numbers, count, results, ROWS));
  REFUSED(LENGTH, call(model, rows, VALUES, scratch, room, numbers, count - 1, results, ROWS));
  REFUSED(LENGTH, call(model, rows, VALUES, scratch, room, numbers, count + 1, results, ROWS));
  REFUSED(LENGTH, call(model, rows, VALUES, scratch, room, numbers, count, results, ROWS - 1));
  REFUSED(TOO_SMALL, call(model, rows, VALUES, scratch, room - 1, numbers, count, results, ROWS));

  const nrbm_value unknown_kind = {99, 0, 0, NULL};
  const struct {
    size_t column;
    nrbm_value value;
  } bad[] = {{AGE, nrbm_text("61-70")},    {AGE, nrbm_text("old")},   {AGE, nrbm_level(0)},
             {SEX, nrbm_level(2)},         {SEX, nrbm_text(NULL)},   {SEX, nrbm_text("\xff")},
             {SEX, unknown_kind},          {WARD, nrbm_level(9)}};
  for (size_t at = 0; at < COUNT(bad) * ROWS; at++) {
    const size_t place = at % ROWS * COLUMNS + bad[at / ROWS].column;
    const nrbm_value good = rows[place];
    uint32_t flags[VALUES];
    rows[place] = bad[at / ROWS].value;
    REFUSED(VALUE, call(model, rows, VALUES, scratch, room, numbers, count, results, ROWS));
    OK(nrbm_check_values(model, rows, VALUES, flags, VALUES));
    for (size_t each = 0; each < VALUES; each++) CHECK(flags[each] == (each == place ? NRBM_FLAG_REFUSED : 0));
    rows[place] = good;
  }

  OK(call(model, rows, VALUES, scratch, room, numbers, count, results, ROWS));
  CHECK(!untouched(numbers + count - 1, sizeof *numbers) && untouched(numbers + count, sizeof *numbers));
  memset(&out, UNTOUCHED, sizeof out);
}

static nrbm_status open_bytes(const void *bytes, size_t length) {
  return nrbm_model_open(bytes, length, NULL, out.memory, sizeof out.memory, &out.model);
}

/* Makes the checksum right again, as a faulty writer would. */
static void seal(unsigned char *bytes, size_t length) {
  uint32_t crc = ~0u;
  for (size_t at = 0; at < length; at++) {
    if (at / 4 == 4) continue;
    crc ^= bytes[at];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320u;
  }
  crc = ~crc;
  memcpy(bytes + 16, &crc, 4);
}

static void check_files(const nrbm_model_info *info) {
  unsigned char *const bytes = (unsigned char *)file;
  const size_t length = info->bytes_len;
  size_t size;
  nrbm_model *model;
  CHECK(length < sizeof file);
  memcpy(bytes + 1, info->bytes, length);
  REFUSED(ALIGNMENT, open_bytes(bytes + 1, length));
  OK(nrbm_model_new(bytes + 1, length, NULL, &model));
  OK(nrbm_model_free(model));

  memcpy(bytes, info->bytes, length);
  OK(nrbm_model_size(&size));
  REFUSED(NULL, open_bytes(NULL, length));
  REFUSED(NULL, nrbm_model_open(bytes, length, NULL, NULL, size, &out.model));
  REFUSED(NULL, nrbm_model_open(bytes, length, NULL, out.memory, size, NULL));
  REFUSED(TOO_SMALL, nrbm_model_open(bytes, length, NULL, out.memory, size - 1, &out.model));
  REFUSED(ALIGNMENT, nrbm_model_open(bytes, length, NULL, (char *)out.memory + 4, size, &out.model));
  REFUSED(KERNEL, nrbm_model_open(bytes, length, "mmx", out.memory, size, &out.model));
  REFUSED(NOT_A_MODEL, open_bytes(bytes, 0));
  REFUSED(NOT_A_MODEL, open_bytes(zeros, sizeof zeros));
  for (size_t cut = 1; cut < length; cut++) REFUSED(TRUNCATED, open_bytes(bytes, cut));
  REFUSED(TRUNCATED, nrbm_model_new(bytes, length - 1, NULL, &out.model));
  for (size_t at = 16; at < length; at++) {
    bytes[at] ^= (unsigned char)(1 << at % 8);
    REFUSED(CHECKSUM, open_bytes(bytes, length));
    bytes[at] ^= (unsigned char)(1 << at % 8);
  }
  bytes[8]++;
  REFUSED(FUTURE_VERSION, open_bytes(bytes, length));
  bytes[8]--, bytes[22] = 1, seal(bytes, length);
  REFUSED(MALFORMED, open_bytes(bytes, length));

  /* The last number in the file is part of the known answer. */
  size_t last = length - 4;
  while (memcmp(bytes + last, zeros, 4) == 0) last -= 4;
  bytes[22] = 0, bytes[last] ^= 1, seal(bytes, length);
  OK(nrbm_model_open(bytes, length, NULL, out.memory, size, &model));
  EXPECT(NRBM_ERROR_SELF_TEST, nrbm_self_test(model, scratch, ROOM));
  EXPECT(NRBM_ERROR_HANDLE, nrbm_model_free(model));
  memset(&out, UNTOUCHED, sizeof out);

  REFUSED(FILE, nrbm_model_load("absent.nrbm", NULL, &out.model));
  REFUSED(NOT_A_MODEL, nrbm_model_load("client.c", NULL, &out.model));
  REFUSED(NULL, nrbm_model_load(NULL, NULL, &out.model));
}

static void check_lookups(const nrbm_model *model) {
  REFUSED(NOT_FOUND, nrbm_model_find_column(model, "ages", &out.size));
  REFUSED(UTF8, nrbm_model_find_column(model, "\xff", &out.size));
  REFUSED(NULL, nrbm_model_find_column(model, NULL, &out.size));
  REFUSED(NULL, nrbm_model_find_column(model, "age", NULL));
  REFUSED(NOT_FOUND, nrbm_model_find_level(model, AGE, "F", &out.index));
  REFUSED(NOT_FOUND, nrbm_model_find_level(model, COLUMNS, "F", &out.index));
  REFUSED(NOT_FOUND, nrbm_model_level_name(model, SEX, 2, &out.name));
  REFUSED(NOT_FOUND, nrbm_model_find_class(model, "", &out.index));
  REFUSED(NOT_FOUND, nrbm_model_class_name(model, 2, &out.name));
  REFUSED(STRUCT_SIZE, nrbm_model_get_info(model, (void *)out.memory));
  REFUSED(STRUCT_SIZE, nrbm_model_get_column(model, AGE, (void *)out.memory));
  REFUSED(STRUCT_SIZE, nrbm_model_get_info(model, (void *)zeros));
  REFUSED(NULL, nrbm_model_get_info(model, NULL));
  REFUSED(NULL, nrbm_version(&out.index, NULL));
  REFUSED(NULL, nrbm_model_size(NULL));
  REFUSED(LENGTH, nrbm_check_values(model, rows, COLUMNS - 1, (void *)out.results, COLUMNS - 1));
  REFUSED(TOO_SMALL, nrbm_self_test(model, scratch, 1));
}

static void check_messages(void) {
  for (nrbm_status status = 0; status <= NRBM_ERROR_INTERNAL; status++) {
    for (nrbm_status other = -1; other < status; other++) {
      CHECK(strcmp(nrbm_status_message(status), nrbm_status_message(other)) != 0);
    }
  }
}

int main(void) {
  nrbm_model *model = load("classrbm.nrbm", NULL);
  const nrbm_model_info info = info_of(model);
  memset(&out, UNTOUCHED, sizeof out);
  for (unsigned row = 0; row < ROWS; row++) fill_row(rows + row * COLUMNS, row);
  check_row_call(predict, model, info.classes, info.scratch_len);
  check_row_call(transform, model, info.features, info.scratch_len);
  check_row_call(encode, model, info.inputs, info.scratch_len);
  check_row_call(explain, model, COLUMNS, info.explain_scratch_len);
  check_files(&info);
  check_lookups(model);
  check_messages();
  OK(nrbm_model_free(NULL));
  OK(nrbm_trainer_free(NULL));
  OK(nrbm_model_free(model));
  return 0;
}
