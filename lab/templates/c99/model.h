/* A classifier ({{ kind }}) as plain C99, written by `nrbm export --format c99`. Do not edit.
 *
 *   float values[{{ upper }}_COLUMNS], p[{{ upper }}_CLASSES];
 *   uint32_t flags;
 *   ... set every value ...
 *   if ({{ lower }}_predict(values, p, &flags) == {{ upper }}_OK) { ... {{ lower }}_decide_row(p, flags) ... }
 *
 * It gives the bits that `nrbm predict` gives. Every function is reentrant, and keeps nothing.
 */
#ifndef {{ upper }}_NRBM_PLAIN_H
#define {{ upper }}_NRBM_PLAIN_H

{% if integers %}
/* A caller may want NAN, but the model builds where there is no C library. */
#if !defined({{ upper }}_BUILDING) && (__STDC_HOSTED__ || !defined(__GNUC__))
#include <math.h>
#endif
{% else %}
#include <math.h>
{% endif %}
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The model file that this came from, as `nrbm inspect` describes it. */
#define {{ upper }}_CHECKSUM {{ checksum }}u
#define {{ upper }}_SHA256 "{{ identity }}"
{% if parent %}
#define {{ upper }}_PARENT_SHA256 "{{ parent }}" /* the model that it is an update of */
{% endif %}
{% for field, text in card %}
#define {{ upper }}_CARD_{{ field }} {{ text }}
{% endfor %}

#define {{ upper }}_COLUMNS {{ encoder.columns | length }}
#define {{ upper }}_CLASSES {{ classes }}
{% if classes == 2 %}
#define {{ upper }}_POSITIVE_CLASS {{ positive }}
#define {{ upper }}_THRESHOLD {{ threshold | c_float }}
{% endif %}
{% if horizons %}
/* The model is of the time to an event. The positive class is the event by the first of these times. */
#define {{ upper }}_HORIZONS {{ horizons | length }}
#define {{ upper }}_HORIZON_TIMES { {{- horizons | map("c_float") | join(", ") -}} }
{% endif %}
{% if integers %}
/* It computes in whole numbers. Floats are only read and written, by their bits. */
#define {{ upper }}_INTEGER 1
{% endif %}
/* The flash that the constant tables take. */
#define {{ upper }}_TABLE_BYTES {{ table_bytes }}

/* A class's position in `p`, a column's in `values`, and the value of each level of a category.
 * They hold for this model only. */
{% for name, value, comment in macros %}
#define {{ upper }}_{{ name }} {{ value }} /* {{ comment }} */
{% endfor %}

/* MISSING is a value that was not recorded. Zero is a value.
 * UNSEEN is a category that has no macro above, or a measurement that could not be read. */
{% if integers %}
#ifdef __GNUC__
#define {{ upper }}_MISSING (__builtin_nanf(""))
#define {{ upper }}_UNSEEN (__builtin_inff())
#else
{% endif %}
#define {{ upper }}_MISSING NAN
#define {{ upper }}_UNSEEN INFINITY
{% if integers %}
#endif
{% endif %}

/* What was unusual in a row. A flagged row still gets an answer. */
#define {{ upper }}_FLAG_MISSING 1u      /* a value was missing */
#define {{ upper }}_FLAG_UNSEEN 2u       /* a category was rare or absent in training */
#define {{ upper }}_FLAG_OUT_OF_RANGE 4u /* a number lay outside the training range */
#define {{ upper }}_FLAG_INVALID 8u      /* a number lay outside its valid range, and was read as missing */
#define {{ upper }}_FLAG_UNFAMILIAR 16u  /* {{ "the values are each plausible, but unlikely together" if mixture and mixture.threshold is not none else "this model never sets it" }} */
#define {{ upper }}_FLAG_EMPTY 32u       /* {{ "no value was known" if flags_empty_rows else "this model never sets it" }} */

#define {{ upper }}_OK 0
#define {{ upper }}_ERROR_NULL 1      /* an array was null */
#define {{ upper }}_ERROR_VALUE 2     /* a category's value was not one of its macros */
#define {{ upper }}_ERROR_SELF_TEST 3 /* this build does not give the library's bits */

/* Each class's probability. `flags` may be null. After an error, nothing has been written. */
int {{ lower }}_predict(const float values[{{ upper }}_COLUMNS], float p[{{ upper }}_CLASSES], uint32_t *flags);

{% if "CODES" in kinds %}
/* The value of a column of codes or words that was recorded, and holds none of those above. */
#define {{ upper }}_NO_CODES (-1)

/* One code or word. `value` is its LEVEL macro. A code that has none is given as the PREFIX macro
 * of its first characters, or failing that as {{ upper }}_UNSEEN. Leave out a word that has none. */
typedef struct {
    uint32_t column;
    float value;
} {{ lower }}_code;

/* As {{ lower }}_predict, with any number of codes in the columns that take several. Where a column has
 * a code here, its place in `values` is not read. */
int {{ lower }}_predict_codes(const float values[{{ upper }}_COLUMNS], const {{ lower }}_code codes[], uint32_t count,
    float p[{{ upper }}_CLASSES], uint32_t *flags);

{% endif %}
{% if horizons %}
/* The risk of the event by each horizon. It is otherwise as {{ lower }}_predict{{ "_codes" if "CODES" in kinds else "" }}. */
int {{ lower }}_predict_risks(const float values[{{ upper }}_COLUMNS], {{ "const " ~ lower ~ "_code codes[], uint32_t count,\n    " if "CODES" in kinds else "" }}float risks[{{ upper }}_HORIZONS], uint32_t *flags);

{% endif %}
/* The predicted class: {{ "the positive one from the threshold up" if classes == 2 else "the likeliest" }}. */
int {{ lower }}_decide(const float p[{{ upper }}_CLASSES]);

/* The same, given the row's flags too{{ ": a row with no known value is never called positive" if classes == 2 else "" }}. */
int {{ lower }}_decide_row(const float p[{{ upper }}_CLASSES], uint32_t flags);

/* Predicts synthetic rows, and compares the answers with the library's. Call it at start-up. */
int {{ lower }}_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
