/* A classifier ({{ kind }}) as plain C99, written by `nrbm export --format c99`. Do not edit.
 *
 * Raw values are encoded as inputs in [0, 1], the inputs give each class a logit, and the logits
 * become probabilities. The order of every sum is that of the nrbm library, so the bits are too.
 *
 * Deviations from MISRA C:2012:
 *   Rule 2.5    the header names every class, column and level, and a caller may not use them all
 *   Rule 8.7    the interface is called from other files
 *   Rule 8.9    tables stand at file scope, so that functions stay short
 *   Rule 21.15  memcpy moves bits between floats and integers
 */
#include "{{ name }}.h"

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#if {{ upper }}_CHECKSUM != {{ checksum }}u
#error "this header was exported from another model"
#endif

{% set lists_active = mixture or learner.kind != "linear" %}
{% set in_order = lists_active and "CODES" not in kinds and encoder.prefix_inputs | length == 0 %}
#define COLUMNS {{ encoder.columns | length }}u
#define INPUTS {{ encoder.inputs }}u
#define CLASSES {{ classes }}u
#define LOGITS {{ scored }}u
#define OUTPUTS {{ 1 + horizons | length if times else classes }}u

typedef uint{{ 8 * index_bytes }}_t index_t;

{% include "arithmetic.c" %}

{% include "encoder.c" %}

{% include "learner.c" %}

{% if times %}
{% include "times.c" %}
{% else %}
/* ---- Probabilities ---- */

static void classify(const row_t *row, float p[CLASSES])
{
{% if classes == 2 %}
    float logits[CLASSES];
    float log_odds;
    find_logits(row, logits);
    log_odds = logits[{{ positive }}] - logits[{{ 1 - positive }}];
    p[{{ positive }}] = sigmoid(log_odds);
    p[{{ 1 - positive }}] = sigmoid(-log_odds);
{% else %}
    find_logits(row, p);
    softmax(p, CLASSES);
{% endif %}
}
{% endif %}

{% if mixture %}
{% include "blanks.c" %}

{% endif %}
/* ---- The interface ---- */

static int answer({{ "" if mixture or (lists_active and not in_order) else "const " }}row_t *row, float p[OUTPUTS], uint32_t *flags)
{
    int status = {{ upper }}_ERROR_VALUE;
    if (!row->refused) {
{% if mixture %}
        classify_with_blanks(row, p);
{% else %}
{% if lists_active and not in_order %}
        list_active(row);
{% endif %}
        classify(row, p);
{% endif %}
        if (flags != NULL) {
            *flags = row->flags{{ " | ((row->blanks == COLUMNS) ? " ~ upper ~ "_FLAG_EMPTY : 0u)" if flags_empty_rows else "" }};
        }
        status = {{ upper }}_OK;
    }
    return status;
}

{% if "CODES" in kinds %}
{{ "static int predict" if times else "int " ~ lower ~ "_predict_codes" }}(const float values[COLUMNS], const {{ lower }}_code codes[], uint32_t count, float p[OUTPUTS], uint32_t *flags)
{
    int status = {{ upper }}_ERROR_NULL;
    if ((values != NULL) && (p != NULL) && ((codes != NULL) || (count == 0u))) {
        row_t row;
        bool has_codes[COLUMNS];
        (void)memset(has_codes, 0, sizeof has_codes);
        clear(&row);
        for (uint32_t at = 0u; at < count; at++) {
            const uint32_t column = codes[at].column;
            if ((column < COLUMNS) && (columns[column].kind == KIND_CODES) && !is_nan(codes[at].value)) {
                has_codes[column] = true;
                encode(&row, column, codes[at].value);
            } else {
                row.refused = true;
            }
        }
        for (uint32_t column = 0u; column < COLUMNS; column++) {
            if (!has_codes[column]) {
                encode(&row, column, values[column]);
            }
        }
        status = answer(&row, p, flags);
    }
    return status;
}
{% else %}
{{ "static int predict" if times else "int " ~ lower ~ "_predict" }}(const float values[COLUMNS], float p[OUTPUTS], uint32_t *flags)
{
    int status = {{ upper }}_ERROR_NULL;
    if ((values != NULL) && (p != NULL)) {
        row_t row;
        clear(&row);
        for (uint32_t column = 0u; column < COLUMNS; column++) {
            encode(&row, column, values[column]);
        }
        status = answer(&row, p, flags);
    }
    return status;
}
{% endif %}
{% include "entries.c" %}

int {{ lower }}_decide(const float p[{{ upper }}_CLASSES])
{
{% if classes == 2 %}
    return (p[{{ upper }}_POSITIVE_CLASS] >= {{ upper }}_THRESHOLD) ? {{ positive }} : {{ 1 - positive }};
{% else %}
    int best = 0;
    for (int y = 1; y < {{ upper }}_CLASSES; y++) {
        if (p[y] > p[best]) {
            best = y;
        }
    }
    return best;
{% endif %}
}

{% include "decide.c" %}

/* ---- The self-test ---- */

#define TEST_ROWS {{ tests | length }}u

/* Made from the columns' ranges and levels, and from no patient. FLT_MAX stands for a blank. */
static const float test_values[TEST_ROWS][COLUMNS] = {
{% for row in tests %}
  {
{{ row["values"] | c_floats }}
  },
{% endfor %}
};

static const float test_probabilities[TEST_ROWS][CLASSES] = {
{% for row in tests %}
  {
{{ row.probabilities | c_floats }}
  },
{% endfor %}
};

static const uint32_t test_flags[TEST_ROWS] = { {{- tests | map(attribute="flags") | map("c_index") | join(", ") -}} };

/* A few rows may come out right by chance. These go wrong for certain if the compiler regroups sums
 * or multiplies by reciprocals, or if the processor flushes small numbers to zero. */
static bool is_arithmetic_exact(void)
{
    const volatile float unknown_five = 5.0f;
    const volatile float unknown_least = FLT_MIN;
    const float five = unknown_five;
    const float least = unknown_least;
    return (bits_of((five + 1e9f) - 1e9f) == 0u) && (bits_of(five / 3.0f) == bits_of(1.6666666f)) &&
        (bits_of(least * 0.5f) != 0u);
}

int {{ lower }}_self_test(void)
{
    bool agrees = is_arithmetic_exact();
    for (uint32_t row = 0u; agrees && (row < TEST_ROWS); row++) {
        float values[COLUMNS];
        float p[CLASSES];
        uint32_t flags = 0u;
        for (uint32_t column = 0u; column < COLUMNS; column++) {
            values[column] = (test_values[row][column] < FLT_MAX) ? test_values[row][column] : {{ upper }}_MISSING;
        }
        agrees = {{ lower }}_predict(values, p, &flags) == {{ upper }}_OK;
        for (uint32_t y = 0u; agrees && (y < CLASSES); y++) {
            agrees = bits_of(p[y]) == bits_of(test_probabilities[row][y]);
        }
        agrees = agrees && (flags == test_flags[row]);
    }
    return agrees ? {{ upper }}_OK : {{ upper }}_ERROR_SELF_TEST;
}
