{% set has_prefixes = encoder.prefix_inputs | length > 0 %}
{% set has_sentinels = encoder.sentinels | length > 0 %}
{% set has_numbers = integers["keys"] | length > 0 %}
{% set has_knots = "RAMPS" in kinds or "BINS" in kinds or "CURVE" in kinds %}
{% set has_levels = "CATEGORY" in kinds or "NUMBERED" in kinds or "CODES" in kinds %}
{% from "macros.c" import column_kinds %}
/* ---- From raw values to terms: rows of weights, each with a factor ---- */

#define NO_INPUT 0x{{ "ff" * index_bytes }}u
#define FULL ((int32_t){{ integers.header.full }}) /* the factor of an input of 1 */
#define TERMS {{ [integers.terms, 1] | max }}u

{{ column_kinds(kinds, has_numbers) }}
/* For each column, the bits of a value that adds nothing, or NO_VALUE. Most values of a category are that one. */
#define NO_VALUE 0xffffffffu
static const uint32_t quiet_bits[COLUMNS] = {
{{ integers.columns | map(attribute="quiet") | list | c_words }}
};

typedef struct {
    index_t kind;
    index_t first_input;
    index_t inputs;
    index_t missing_input;
    index_t usual; /* the commonest input, which is in the bias: its row is for a value that sets none */
    index_t first; /* its run of keys, or of levels */
    index_t count; /* its knots, or its levels */
{% if mixture %}
    index_t is_averaged; /* if not, training had enough blanks in it to learn what one means */
    index_t unfilled;    /* an input whose factor is 0 in every component */
{% endif %}
{% include "column_fields.c" %}
} column_t;

static const column_t columns[COLUMNS] = {
{% for column in encoder.columns %}
{% set own = integers.columns[loop.index0] %}
    {KIND_{{ column.kind }}, {{ ([column.first_input, own.inputs, column.missing_input, own.usual, own.first, column.count] + ([own.is_averaged, own.unfilled] if mixture else []) + ([column.pool_input] if encoder.has_pools else []) + ([column.prefixes] if has_prefixes else []) + ([column.first_sentinel, column.sentinels] if has_sentinels else [])) | map("c_index") | join(", ") -}} },{{ " /* " ~ column_names[loop.index0] ~ " */" if column_names[loop.index0] else "" }}
{% endfor %}
};

{% if has_numbers %}
/* For each column of numbers: the keys of its training range, of its stand-in for a blank, {{ "of its valid range, " if encoder.has_valid_ranges else "" }}and of its knots.
 * A curve's heights follow those. */
#define FIRST_KNOT {{ 5 if encoder.has_valid_ranges else 3 }}u
static const int32_t keys[{{ integers["keys"] | length }}] = {
{{ integers["keys"] | c_integers }}
};

{% endif %}
{% if has_sentinels %}
/* The keys of numbers that mean "no value". */
static const int32_t sentinels[{{ integers.sentinels | length }}] = {
{{ integers.sentinels | c_integers }}
};

{% endif %}
{% include "levels.c" %}
{% if "NUMBERED" in kinds %}
static const int32_t level_keys[{{ integers.level_numbers | length }}] = {
{{ integers.level_numbers | c_integers }}
};

{% endif %}
{% set offset_bits = 16 if encoder.inputs * (integers.bias | length) < 65536 else 32 %}
typedef struct {
    uint{{ offset_bits }}_t offset; /* where its row of weights starts */
    int16_t factor;
} term_t;

typedef struct {
    uint32_t flags;
    bool refused;
    term_t *end; /* of its terms */
    uint32_t blanks;
{% if mixture %}
    uint32_t unknown_count;
{% endif %}
    term_t terms[TERMS];
{% if mixture %}
    index_t unknown[COLUMNS]; /* the columns whose blanks are averaged over */
{% endif %}
} row_t;

static void add_term(row_t *row, uint32_t input, int32_t factor)
{
    if (factor != 0) {
        term_t *const term = row->end;
        term->offset = (uint{{ offset_bits }}_t)(input * WIDTH);
        term->factor = (int16_t)factor;
        row->end = &term[1];
    }
}

{% if has_levels or "BINS" in kinds %}
/* Sets the input of a level or a bin, which may be NO_INPUT. */
static void set_input(row_t *row, const column_t *column, uint32_t input)
{
    bool is_new = input != column->usual;
{% if "CODES" in kinds or has_prefixes %}
    for (const term_t *term = row->terms; is_new && (column->usual == NO_INPUT) && (term != row->end); term++) {
        is_new = term->offset != (input * WIDTH);
    }
{% endif %}
    if (is_new) {
        add_term(row, (input == NO_INPUT) ? column->usual : input, FULL);
    }
}

{% endif %}
{% if "RAMPS" in kinds or "CURVE" in kinds or "SATURATING" in kinds or has_levels %}
/* The 24 digits of a positive, normal float. */
static uint32_t digits_of(int32_t key)
{
    return ((uint32_t)key & 0x7fffffu) | 0x800000u;
}

{% endif %}
{% if "RAMPS" in kinds or "CURVE" in kinds or "SATURATING" in kinds %}
/* An input as a factor. */
static int32_t coarse(int32_t input)
{
    return {{ "(input + " ~ 2 ** (integers.header.input_shift - 1) ~ ") >> " ~ integers.header.input_shift if integers.header.input_shift else "input" }};
}

/* A float in units of the last place of one whose exponent is `top`, rounded towards zero. */
static int32_t fixed(int32_t key, uint32_t top)
{
    const uint32_t size = (uint32_t)((key < 0) ? -key : key);
    const uint32_t exponent = (size < 0x800000u) ? 1u : (size >> 23);
    const uint32_t shift = top - exponent;
    const uint32_t digits = (size - ((exponent - 1u) << 23)) >> ((shift < 24u) ? shift : 24u);
    return (key < 0) ? -(int32_t)digits : (int32_t)digits;
}

/* How far a number, above the first of two knots, has come towards the second. */
static int32_t fraction(int32_t key, const int32_t knot[2]{{ ", bool saturates" if "SATURATING" in kinds else "" }})
{
    /* The largest size is that of the lowest number or of the highest. */
    const int32_t highest = {{ "(key > knot[1]) ? key : " if "SATURATING" in kinds else "" }}knot[1];
    uint32_t excess;
    uint32_t span;
    if ({{ "!saturates && " if "SATURATING" in kinds else "" }}(knot[0] >= 0x800000) && ((highest - knot[0]) < 0x8000000)) {
        /* A short cut to the same, for positive knots of a like size. */
        const uint32_t top = (uint32_t)highest >> 23;
        const uint32_t start = digits_of(knot[0]) >> (top - ((uint32_t)knot[0] >> 23));
        excess = (digits_of(key) >> (top - ((uint32_t)key >> 23))) - start;
        span = digits_of(highest) - start;
    } else {
        const uint32_t largest = (uint32_t)((highest > -knot[0]) ? highest : -knot[0]);
        const uint32_t top = (largest < 0x800000u) ? 1u : (largest >> 23);
        const int32_t start = fixed(knot[0], top);
        excess = (uint32_t)fixed(key, top) - (uint32_t)start;
        span = (uint32_t)fixed(knot[1], top) - (uint32_t)start;
    }
    return (int32_t)quotient(excess, {{ "saturates ? (excess + span) : " if "SATURATING" in kinds else "" }}span, 12u);
}

{% endif %}
{% if has_numbers %}
static void set_number(row_t *row, const column_t *column, int32_t key)
{
{% if has_knots or "SATURATING" in kinds %}
    const int32_t *const knot = &keys[column->first + FIRST_KNOT];
    const uint32_t count = column->count;
{% endif %}
    const uint32_t first = column->first_input;
{% if has_knots %}
    uint32_t passed = count; /* the knots at or below the number */
{% if "RAMPS" in kinds or "CURVE" in kinds %}
    int32_t share = 0;
{% endif %}
    if ((count > 0u) && (key < knot[count - 1u])) {
        passed = 0u;
        while (key >= knot[passed]) {
            passed++;
        }
{% if "RAMPS" in kinds or "CURVE" in kinds %}
        if ({{ "(column->kind != KIND_BINS) && " if "BINS" in kinds else "" }}(passed > 0u)) {
            share = fraction(key, &knot[passed - 1u]{{ ", false" if "SATURATING" in kinds else "" }});
        }
{% endif %}
    }
{% endif %}
{% if "RAMPS" in kinds %}
    /* A ramp's row holds the weights of all below it too. */
    if ((column->kind == KIND_RAMPS) && (passed > 0u)) {
        add_term(row, (first + passed) - 2u, (passed > 1u) ? (FULL - coarse(share)) : 0);
        add_term(row, (first + passed) - 1u, coarse(share));
    }
{% endif %}
{% if "BINS" in kinds %}
    if (column->kind == KIND_BINS) {
        set_input(row, column, first + passed);
    }
{% endif %}
{% if "CURVE" in kinds %}
    if ((column->kind == KIND_CURVE) && (count > 0u)) {
        const int32_t *const height = &knot[(count - 1u) + ((passed > 0u) ? passed : 1u)];
        const int32_t rise = (share > 0) ? (share * (height[1] - height[0])) : 0;
        add_term(row, first, coarse(height[0] + ((rise + 2048) >> 12)));
    }
{% endif %}
{% if "SATURATING" in kinds %}
    if ((column->kind == KIND_SATURATING) && (count > 0u) && (key > knot[0])) {
        add_term(row, first, coarse(fraction(key, knot, true)));
    }
{% endif %}
{% if "PRESENCE" in kinds %}
    if ((column->kind == KIND_PRESENCE) && (key > 0)) {
        add_term(row, first, FULL);
    }
{% endif %}
}

{% endif %}
static void set_blank(row_t *row, uint32_t position, uint32_t flag)
{
    const column_t *const column = &columns[position];
    row->flags |= flag;
    row->blanks++;
{% if mixture %}
    if (column->is_averaged != 0u) {
        row->unknown[row->unknown_count] = (index_t)position;
        row->unknown_count++;
    } else {
{% else %}
    {
{% endif %}
{% if has_numbers %}
        if (column->kind < NUMBER_KINDS) {
            set_number(row, column, keys[column->first + 2u]);
        }
{% endif %}
{% if has_levels %}
        if ({{ "column->kind >= NUMBER_KINDS" if has_numbers else "column->usual != NO_INPUT" }}) {
            set_input(row, column, NO_INPUT);
        }
{% endif %}
        add_term(row, column->missing_input, (column->missing_input != NO_INPUT) ? FULL : 0);
    }
}

{% if has_levels %}
static void set_unseen(row_t *row, const column_t *column)
{
    set_input(row, column, {{ "column->pool_input" if encoder.has_pools else "NO_INPUT" }});
    row->flags |= {{ upper }}_FLAG_UNSEEN;
}

/* The whole number that a key stands for, or NO_VALUE. */
static uint32_t whole_number(int32_t key)
{
    uint32_t number = (key == 0) ? 0u : NO_VALUE;
    if ((key >= {{ 1.0 | c_key }}) && (key < {{ 16777216.0 | c_key }})) { /* from 1 up to 2 to the 24th */
        const uint32_t shift = 150u - ((uint32_t)key >> 23);
        const uint32_t digits = digits_of(key);
        if (((digits >> shift) << shift) == digits) {
            number = digits >> shift;
        }
    }
    return number;
}

static void encode_category(row_t *row, const column_t *column, int32_t key)
{
    uint32_t level = whole_number(key);
{% if "NUMBERED" in kinds %}
    if (column->kind == KIND_NUMBERED) {
        level = 0u;
        while ((level < column->count) && (level_keys[column->first + level] != key)) {
            level++;
        }
    }
    if ((column->kind == KIND_NUMBERED) && (level == column->count)) {
        set_unseen(row, column);
    } else
{%- else %}
   {% endif %} if (level < {{ "((uint32_t)column->count + column->prefixes)" if has_prefixes else "column->count" }}) {
        set_input(row, column, level_inputs[column->first + level]);
{% if has_prefixes %}
        if (column->prefixes != 0u) {
            set_input(row, column, prefix_inputs[column->first + level]);
        }
        if (level >= column->count) {
            set_unseen(row, column);
        }
{% endif %}
    } else {
{% if "CODES" in kinds %}
        row->refused = row->refused || (column->kind != KIND_CODES) || (key != {{ (-1.0) | c_key }}); /* NO_CODES */
{% else %}
        row->refused = true;
{% endif %}
    }
}

{% endif %}
{% if has_numbers %}
static void encode_number(row_t *row, uint32_t position, int32_t key)
{
    const column_t *const column = &columns[position];
    const int32_t *const range = &keys[column->first];
{% if encoder.has_valid_ranges %}
    if ((key < range[3]) || (key > range[4])) {
        set_blank(row, position, {{ upper }}_FLAG_INVALID);
    } else {
{% else %}
    {
{% endif %}
        if ((key < range[0]) || (key > range[1])) {
            row->flags |= {{ upper }}_FLAG_OUT_OF_RANGE;
        }
        set_number(row, column, key);
    }
}

{% endif %}
{% if has_sentinels %}
static bool is_sentinel(const column_t *column, int32_t key)
{
    bool found = false;
    for (uint32_t at = 0u; at < column->sentinel_count; at++) {
        found = found || (sentinels[column->first_sentinel + at] == key);
    }
    return found;
}

{% endif %}
static void encode(row_t *row, uint32_t position, uint32_t bits)
{
{% if has_levels or has_sentinels %}
    const column_t *const column = &columns[position];
{% endif %}
    const uint32_t size = bits & MAGNITUDE_BITS;
    if ({{ "(size > INFINITY_BITS) || ((size != INFINITY_BITS) && is_sentinel(column, key_of(bits)))" if has_sentinels else "size > INFINITY_BITS" }}) {
        set_blank(row, position, {{ upper }}_FLAG_MISSING);
{% if has_numbers and has_levels %}
    } else if (column->kind < NUMBER_KINDS) {
        if (size == INFINITY_BITS) {
            set_blank(row, position, {{ upper }}_FLAG_UNSEEN);
        } else {
            encode_number(row, position, key_of(bits));
        }
{% endif %}
    } else if (size == INFINITY_BITS) {
{% if has_levels %}
        set_unseen(row, column);
    } else {
        encode_category(row, column, key_of(bits));
{% else %}
        set_blank(row, position, {{ upper }}_FLAG_UNSEEN);
    } else {
        encode_number(row, position, key_of(bits));
{% endif %}
    }
}
