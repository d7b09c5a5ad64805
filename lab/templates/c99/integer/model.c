/* A classifier ({{ kind }}) in whole numbers, as plain C99, written by `nrbm export --format c99`. Do not edit.
 *
 * Raw values choose rows of 16-bit weights, their sums give each class a score, and the scores become
 * probabilities. It has the tables of the nrbm library, so it gives the same bits. It does no arithmetic
 * on floats, and calls no library.
 *
 * Deviations from MISRA C:2012 are listed in nrbm's docs/plain-c.md.
 */
#define {{ upper }}_BUILDING
#include "{{ name }}.h"

#include <stdbool.h>
#include <stddef.h>

#if {{ upper }}_CHECKSUM != {{ checksum }}u
#error "this header was exported from another model"
#endif

{% set has_codes = "CODES" in kinds %}
{% set codes = "codes, count, " if has_codes else "" %}
{% set code_parameters = "const " ~ lower ~ "_code codes[], uint32_t count,\n    " if has_codes else "" %}
#define COLUMNS {{ encoder.columns | length }}u
{% if mixture %}
#define INPUTS {{ encoder.inputs }}u
{% endif %}
#define UNITS {{ integers.units }}u
#define WIDTH {{ integers.bias | length }}u
#define SCORES {{ scored - 1 }}u
#define CLASSES {{ classes }}u
#define CHANCES {{ horizons | length if times else classes - 1 }}u /* {{ "the risk by each horizon" if times else "the probability of each class but the first" }} */

typedef uint{{ 8 * index_bytes }}_t index_t;

{% include "integer/arithmetic.c" %}

{% include "integer/encoder.c" %}

{% include "integer/learner.c" %}

{% if times %}
{% include "integer/times.c" %}
{% else %}
static void find_chances(const int32_t scores[SCORES], uint32_t chances[CHANCES])
{
    int32_t top = 0;
    uint32_t total;
    for (uint32_t y = 0u; y < SCORES; y++) {
        top = (scores[y] > top) ? scores[y] : top;
    }
    total = decay(top);
    for (uint32_t y = 0u; y < SCORES; y++) {
        chances[y] = decay(top - scores[y]);
        total += chances[y];
    }
    for (uint32_t y = 0u; y < SCORES; y++) {
        chances[y] = quotient(chances[y], total, 24u);
    }
}
{% endif %}

{% if mixture %}
{% include "integer/blanks.c" %}

{% endif %}
/* ---- The interface ---- */

static void encode_row(row_t *row, const float values[COLUMNS]{{ ", const " ~ lower ~ "_code codes[], uint32_t count" if has_codes else "" }})
{
    row->end = row->terms;
    row->flags = 0u;
    row->blanks = 0u;
{% if mixture %}
    row->unknown_count = 0u;
{% endif %}
    row->refused = false;
{% if has_codes %}
    for (uint32_t at = 0u; at < count; at++) {
        const uint32_t column = codes[at].column;
        const uint32_t bits = bits_of(&codes[at].value);
        if ((column < COLUMNS) && (columns[column].kind == KIND_CODES) && ((bits & MAGNITUDE_BITS) <= INFINITY_BITS)) {
            encode(row, column, bits);
        } else {
            row->refused = true;
        }
    }
{% endif %}
    for (uint32_t column = 0u; column < COLUMNS; column++) {
        const uint32_t bits = bits_of(&values[column]);
        bool is_read = (bits != quiet_bits[column]) || (bits == NO_VALUE);
{% if has_codes %}
        for (uint32_t at = 0u; is_read && (columns[column].kind == KIND_CODES) && (at < count); at++) {
            is_read = codes[at].column != column;
        }
{% endif %}
        if (is_read) {
            encode(row, column, bits);
        }
    }
}

{% if times %}
/* Writes the risk by each horizon, or `as_classes`, the chances of no event and of one by the first. */
{% endif %}
static int predict(const float values[COLUMNS], {{ code_parameters }}{{ "bool as_classes, " if times else "" }}float out[], uint32_t *flags)
{
    int status = {{ upper }}_ERROR_NULL;
    if ((values != NULL) && (out != NULL){{ " && ((codes != NULL) || (count == 0u))" if has_codes else "" }}) {
        row_t row;
        encode_row(&row, values{{ ", codes, count" if has_codes else "" }});
        status = {{ upper }}_ERROR_VALUE;
        if (!row.refused) {
            int32_t sums[WIDTH];
            uint32_t found[CHANCES];
            const uint32_t *chances;
            uint32_t left = CERTAIN;
{% if not mixture %}
            int32_t scores[SCORES];
            add_terms(&row, bias, UNITS, sums);
            find_scores(sums, scores);
            find_chances(scores, found);
            chances = found;
{% else %}
            add_terms(&row, bias, WIDTH, sums);
            chances = classify(&row, sums, found);
{% endif %}
            for (uint32_t y = 0u; y < {{ "(as_classes ? 1u : CHANCES)" if times else "CHANCES" }}; y++) {
                /* No probability is 0 or 1, so every log-odds is finite. */
                const uint32_t own = (chances[y] == 0u) ? 1u : ((chances[y] < CERTAIN) ? chances[y] : (CERTAIN - 1u));
                put_float(own, &out[{{ "as_classes ? 1u : y" if times else "y + 1u" }}]);
                left -= (left > own) ? own : (left - 1u);
            }
{% if times %}
            if (as_classes) {
                put_float(left, &out[0]);
            }
{% else %}
            put_float(left, &out[0]);
{% endif %}
            if (flags != NULL) {
                *flags = row.flags{{ " | ((row.blanks == COLUMNS) ? " ~ upper ~ "_FLAG_EMPTY : 0u)" if flags_empty_rows else "" }};
            }
            status = {{ upper }}_OK;
        }
    }
    return status;
}

{% if times %}
int {{ lower }}_predict_risks(const float values[{{ upper }}_COLUMNS], {{ code_parameters }}float risks[{{ upper }}_HORIZONS], uint32_t *flags)
{
    return predict(values, {{ codes }}false, risks, flags);
}

{% endif %}
int {{ lower }}_predict{{ "_codes" if has_codes else "" }}(const float values[{{ upper }}_COLUMNS], {{ code_parameters }}float p[{{ upper }}_CLASSES], uint32_t *flags)
{
    return predict(values, {{ codes }}{{ "true, " if times else "" }}p, flags);
}

{% if has_codes %}
int {{ lower }}_predict(const float values[{{ upper }}_COLUMNS], float p[{{ upper }}_CLASSES], uint32_t *flags)
{
    return {{ lower }}_predict_codes(values, NULL, 0u, p, flags);
}

{% endif %}
/* Probabilities are in the order of their bits. */
int {{ lower }}_decide(const float p[{{ upper }}_CLASSES])
{
{% if classes == 2 %}
    return (bits_of(&p[{{ upper }}_POSITIVE_CLASS]) > {{ (threshold | c_key) - 1 if threshold > 0 else 0 }}u) ? {{ positive }} : {{ 1 - positive }};
{% else %}
    int best = 0;
    for (int y = 1; y < {{ upper }}_CLASSES; y++) {
        if (bits_of(&p[y]) > bits_of(&p[best])) {
            best = y;
        }
    }
    return best;
{% endif %}
}

{% include "decide.c" %}

/* ---- The self-test ---- */

/* The bits of a row made from the columns' ranges and levels, and from no patient. FLT_MAX stands for a blank. */
static const uint32_t test_values[COLUMNS] = {
{{ tests[0]["values"] | map("c_bits") | list | c_words }}
};

/* Those of its probabilities, and then its flags. */
static const uint32_t test_answer[CLASSES + 1u] = {
{{ ((tests[0].probabilities | map("c_bits") | list) + [tests[0].flags]) | c_words }}
};

int {{ lower }}_self_test(void)
{
    float values[COLUMNS];
    float p[CLASSES];
    uint32_t flags = 0u;
    bool agrees;
    for (uint32_t column = 0u; column < COLUMNS; column++) {
        word_t word;
        word.bits = (test_values[column] == (INFINITY_BITS - 1u)) ? 0x7fc00000u : test_values[column];
        values[column] = word.value;
    }
    agrees = ({{ lower }}_predict(values, p, &flags) == {{ upper }}_OK) && (flags == test_answer[CLASSES]);
    for (uint32_t y = 0u; agrees && (y < CLASSES); y++) {
        agrees = bits_of(&p[y]) == test_answer[y];
    }
    return agrees ? {{ upper }}_OK : {{ upper }}_ERROR_SELF_TEST;
}
