/* A model ({{ kind }}) written by `nrbm export --format c`. Do not edit.
 *
 *   static uint64_t memory[NRBM_MODEL_WORDS];
 *   nrbm_model *model;
 *   nrbm_model_open({{ lower }}_file, sizeof {{ lower }}_file, NULL, memory, sizeof memory, &model);
 */
#ifndef {{ upper }}_NRBM_EXPORT_H
#define {{ upper }}_NRBM_EXPORT_H

#include <nrbm.h>

/* As nrbm_model_info has them. Scratch is counted in floats. */
#define {{ upper }}_CHECKSUM {{ checksum }}u
#define {{ upper }}_SHA256 "{{ identity }}"
{% if parent %}
#define {{ upper }}_PARENT_SHA256 "{{ parent }}"
{% endif %}
#define {{ upper }}_COLUMNS {{ columns }}
#define {{ upper }}_INPUTS {{ inputs }}
#define {{ upper }}_CLASSES {{ classes }}
#define {{ upper }}_FEATURES {{ features }}
{% if positive is not none %}
#define {{ upper }}_POSITIVE_CLASS {{ positive }}
{% endif %}
#define {{ upper }}_SCRATCH_LEN {{ scratch_len }}
#define {{ upper }}_EXPLAIN_SCRATCH_LEN {{ explain_scratch_len }}

/* Positions among the probabilities, in a row, and for nrbm_level. They hold for this model only. */
{% for item in macros %}
#define {{ upper }}_{{ item.name }} {{ item.value }} /* {{ item.comment }} */
{% endfor %}

/* Synthetic rows, made from the columns' ranges and levels, and the bits of the floats that
 * {{ "nrbm_predict" if classes else "nrbm_transform" }} must give for them. */
#define {{ upper }}_TEST_ROWS {{ test_values | length }}

static const nrbm_value {{ lower }}_test_values[{{ upper }}_TEST_ROWS][{{ upper }}_COLUMNS] = {
{% for row in test_values %}
  {
{% for value in row %}
    { {{- value }}, NULL},
{% endfor %}
  },
{% endfor %}
};

static const uint32_t {{ lower }}_test_outputs[{{ upper }}_TEST_ROWS][{{ upper }}_{{ "CLASSES" if classes else "FEATURES" }}] = {
{% for row in test_outputs %}
  {
{{ row }}
  },
{% endfor %}
};

/* The model file. Words give it the alignment that it needs, and a cache line is faster still. */
#ifdef __GNUC__
__attribute__((aligned(64)))
#endif
static const uint32_t {{ lower }}_file[] = {
{{ words }}
};

#endif
