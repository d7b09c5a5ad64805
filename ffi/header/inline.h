/**
 * The length of a `uint64_t` array that holds an `nrbm_model` of this release. It is for static
 * linking, and may grow: with a shared library, ask `nrbm_model_size`.
 */
#define NRBM_MODEL_WORDS (8 * sizeof(void *))

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Firmware defines this; hosted programs do not. It is called in place of returning
 * NRBM_ERROR_INTERNAL, if a defect in the library fails one of its own checks. It must not return.
 * Opening, the self-test and nrbm_predict have no such check, so firmware that uses only those, and
 * links with --gc-sections, can leave it out.
 */
void nrbm_on_panic(void);

/** A value that was not recorded. */
static inline nrbm_value nrbm_missing(void) {
  nrbm_value value = {NRBM_VALUE_MISSING, 0, 0, NULL};
  return value;
}

/** A measurement, or a category that the data coded as a number. */
static inline nrbm_value nrbm_number(double number) {
  nrbm_value value = {NRBM_VALUE_NUMBER, 0, number, NULL};
  return value;
}

/** A category by name. The text is borrowed, not copied. */
static inline nrbm_value nrbm_text(const char *text) {
  nrbm_value value = {NRBM_VALUE_TEXT, 0, 0, text};
  return value;
}

/** A category by its position, from `nrbm_model_find_level`. */
static inline nrbm_value nrbm_level(uint32_t level) {
  nrbm_value value = {NRBM_VALUE_LEVEL, level, 0, NULL};
  return value;
}

#ifdef __cplusplus
}
#endif

#endif
