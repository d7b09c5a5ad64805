{% from "macros.c" import column_kinds %}
{% set has_prefixes = encoder.prefix_inputs | length > 0 %}
{% set has_sentinels = encoder.sentinels | length > 0 %}
{% set has_numbers = encoder.columns | selectattr("kind", "in", ["RAMPS", "BINS", "CURVE", "PRESENCE", "SATURATING"]) | list | length > 0 %}
{% set has_levels = "CATEGORY" in kinds or "NUMBERED" in kinds or "CODES" in kinds %}
/* ---- From raw values to inputs ---- */

#define NO_INPUT {{ "0xffffu" if index_bytes == 2 else "0xffffffffu" }}

{{ column_kinds(kinds, has_numbers) }}
typedef struct {
    float low;      /* the training range */
    float high;
    float stand_in; /* what a missing number is encoded as */
{% if encoder.has_valid_ranges %}
    float valid_low;
    float valid_high;
{% endif %}
    index_t kind;
    index_t first_input;
    index_t missing_input;
    index_t first;  /* its run of knots, or of levels */
    index_t count;
{% include "column_fields.c" %}
} column_t;

static const column_t columns[COLUMNS] = {
{% for column in encoder.columns %}
    { {{- (column.range + [column.stand_in] + (column.valid if encoder.has_valid_ranges else [])) | map("c_float") | join(", ") }}, KIND_{{ column.kind }}, {{ ([column.first_input, column.missing_input, column.first, column.count] + ([column.pool_input] if encoder.has_pools else []) + ([column.prefixes] if has_prefixes else []) + ([column.first_sentinel, column.sentinels] if has_sentinels else [])) | map("c_index") | join(", ") -}} },{{ " /* " ~ column_names[loop.index0] ~ " */" if column_names[loop.index0] else "" }}
{% endfor %}
};

{% if "RAMPS" in kinds or "BINS" in kinds or "CURVE" in kinds or "SATURATING" in kinds %}
static const float knots[{{ [encoder.knots | length, 1] | max }}] = {
{{ encoder.knots | c_floats }}
};

{% endif %}
{% if has_sentinels %}
/* Numbers that mean "no value". */
static const float sentinels[{{ encoder.sentinels | length }}] = {
{{ encoder.sentinels | c_floats }}
};

{% endif %}
{% include "levels.c" %}
{% if "NUMBERED" in kinds %}
static const float level_numbers[{{ encoder.level_numbers | length }}] = {
{{ encoder.level_numbers | c_floats }}
};

{% endif %}
{% if mixture %}
typedef struct {
    float weight;        /* the factor on the evidence of a column's inputs */
    index_t end;         /* the end of its inputs */
    index_t is_averaged; /* if not, training had enough blanks in it to learn what one means */
} rule_t;

static const rule_t rules[COLUMNS] = {
{% for weight, end, is_averaged in mixture.rules %}
    { {{- weight | c_float }}, {{ end }}u, {{ is_averaged }}u},
{% endfor %}
};

{% endif %}
typedef struct {
    float inputs[INPUTS];
{% if lists_active %}
    index_t active[INPUTS]; /* the positions of the inputs that may not be zero, rising */
    uint32_t active_count;
{% endif %}
    uint32_t flags;
    uint32_t blanks;
{% if mixture %}
    bool blank[COLUMNS];
{% endif %}
    bool refused;
} row_t;

static void clear(row_t *row)
{
    (void)memset(row, 0, sizeof *row);
}

{% if mixture or (lists_active and not in_order) %}
static void list_active(row_t *row)
{
    uint32_t count = 0u;
    for (uint32_t input = 0u; input < INPUTS; input++) {
        if ((bits_of(row->inputs[input]) & MAGNITUDE_BITS) != 0u) {
            row->active[count] = (index_t)input;
            count++;
        }
    }
    row->active_count = count;
}

{% endif %}
{% if in_order %}
/* Inputs are set in rising order, so the list of them needs no search. */
{% endif %}
static inline void put(row_t *row, uint32_t input, float value)
{
    row->inputs[input] = value;
{% if in_order %}
    row->active[row->active_count] = (index_t)input;
    row->active_count++;
{% endif %}
}

static inline void set_input(row_t *row, uint32_t input)
{
    if (input != NO_INPUT) {
        put(row, input, 1.0f);
    }
}

{% if has_numbers %}
static inline bool holds_numbers(const column_t *column)
{
    return column->kind < NUMBER_KINDS;
}

static void set_number(row_t *row, const column_t *column, float number)
{
    const uint32_t first = column->first_input;
{% if "RAMPS" in kinds or "BINS" in kinds or "CURVE" in kinds or "SATURATING" in kinds %}
    const float *const knot = &knots[column->first];
    const uint32_t count = column->count;
    uint32_t at = 0u;
{% endif %}
{% if "RAMPS" in kinds %}
    if ((column->kind == KIND_RAMPS) && (count > 0u)) {
        const uint32_t ramps = count - 1u;
        while ((at < ramps) && (number >= knot[at + 1u])) {
            put(row, first + at, 1.0f);
            at++;
        }
        if ((at < ramps) && (number > knot[at])) {
            put(row, first + at, (number - knot[at]) / (knot[at + 1u] - knot[at]));
        }
    }
{% endif %}
{% if "BINS" in kinds %}
    if (column->kind == KIND_BINS) {
        while ((at < count) && (number >= knot[at])) {
            at++;
        }
        put(row, first + at, 1.0f);
    }
{% endif %}
{% if "CURVE" in kinds %}
    if ((column->kind == KIND_CURVE) && (count > 0u)) {
        const float *const height = &knot[count];
        const uint32_t last = count - 1u;
        while ((at < last) && (number >= knot[at + 1u])) {
            at++;
        }
        if (at < last) {
            const float share = greater((number - knot[at]) / (knot[at + 1u] - knot[at]), 0.0f);
            const float rise = rounded_product(share, height[at + 1u] - height[at]);
            put(row, first, lesser(height[at] + rise, height[at + 1u]));
        } else {
            put(row, first, height[last]);
        }
    }
{% endif %}
{% if "SATURATING" in kinds %}
    if ((column->kind == KIND_SATURATING) && (count > 0u) && (number > knot[at])) {
        const float excess = number - knot[at];
        put(row, first, excess / (excess + (knot[at + 1u] - knot[at])));
    }
{% endif %}
{% if "PRESENCE" in kinds %}
    if ((column->kind == KIND_PRESENCE) && (number > 0.0f)) {
        put(row, first, 1.0f);
    }
{% endif %}
}

{% endif %}
static void set_blank(row_t *row, uint32_t position, uint32_t flag)
{
    const column_t *const column = &columns[position];
{% if has_numbers %}
    if (holds_numbers(column)) {
        set_number(row, column, column->stand_in);
    }
{% endif %}
    set_input(row, column->missing_input);
    row->flags |= flag;
    row->blanks++;
{% if mixture %}
    row->blank[position] = true;
{% endif %}
}

{% if has_levels %}
static void set_unseen(row_t *row, const column_t *column)
{
{% if encoder.has_pools %}
    set_input(row, column->pool_input);
{% else %}
    (void)column;
{% endif %}
    row->flags |= {{ upper }}_FLAG_UNSEEN;
}

static void set_level(row_t *row, const column_t *column, uint32_t level)
{
    set_input(row, level_inputs[column->first + level]);
{% if has_prefixes %}
    set_input(row, prefix_inputs[column->first + level]);
    if (level >= column->count) {
        set_unseen(row, column);
    }
{% endif %}
}

static void encode_category(row_t *row, const column_t *column, float value)
{
    const uint32_t levels = {{ "(uint32_t)column->count + column->prefixes" if has_prefixes else "column->count" }};
{% if "NUMBERED" in kinds %}
    if (column->kind == KIND_NUMBERED) {
        uint32_t level = 0u;
        while ((level < column->count) && (level_numbers[column->first + level] != value)) {
            level++;
        }
        if (level < column->count) {
            set_level(row, column, level);
        } else {
            set_unseen(row, column);
        }
    } else if ((value >= 0.0f) && (value < (float)levels) && ((float)(uint32_t)value == value)) {
{% else %}
    if ((value >= 0.0f) && (value < (float)levels) && ((float)(uint32_t)value == value)) {
{% endif %}
        set_level(row, column, (uint32_t)value);
    } else {
{% if "CODES" in kinds %}
        row->refused = row->refused || (column->kind != KIND_CODES) || (value != (float){{ upper }}_NO_CODES);
{% else %}
        row->refused = true;
{% endif %}
    }
}

{% endif %}
{% if has_numbers %}
static void encode_number(row_t *row, uint32_t position, float value)
{
    const column_t *const column = &columns[position];
    /* Within these ends, the difference of two numbers is finite. */
    const float number = greater(lesser(value, 1e37f), -1e37f);
{% if encoder.has_valid_ranges %}
    if ((number < column->valid_low) || (number > column->valid_high)) {
        set_blank(row, position, {{ upper }}_FLAG_INVALID);
    } else {
        set_number(row, column, number);
        if ((number < column->low) || (number > column->high)) {
            row->flags |= {{ upper }}_FLAG_OUT_OF_RANGE;
        }
    }
{% else %}
    set_number(row, column, number);
    if ((number < column->low) || (number > column->high)) {
        row->flags |= {{ upper }}_FLAG_OUT_OF_RANGE;
    }
{% endif %}
}

{% endif %}
{% if has_sentinels %}
static bool is_sentinel(const column_t *column, float value)
{
    const float number = greater(lesser(value, 1e37f), -1e37f);
    bool found = false;
    for (uint32_t at = 0u; at < column->sentinel_count; at++) {
        found = found || (sentinels[column->first_sentinel + at] == number);
    }
    return found;
}

{% endif %}
static void encode(row_t *row, uint32_t position, float value)
{
{% if has_levels or has_sentinels %}
    const column_t *const column = &columns[position];
{% endif %}
    const bool is_infinite = (bits_of(value) & MAGNITUDE_BITS) == INFINITY_BITS;
{% if has_sentinels %}
    if (is_nan(value) || (!is_infinite && is_sentinel(column, value))) {
{% else %}
    if (is_nan(value)) {
{% endif %}
        set_blank(row, position, {{ upper }}_FLAG_MISSING);
{% if has_numbers and has_levels %}
    } else if (holds_numbers(column)) {
        if (is_infinite) {
            set_blank(row, position, {{ upper }}_FLAG_UNSEEN);
        } else {
            encode_number(row, position, value);
        }
{% endif %}
    } else if (is_infinite) {
{% if has_levels %}
        set_unseen(row, column);
    } else {
        encode_category(row, column, value);
{% else %}
        set_blank(row, position, {{ upper }}_FLAG_UNSEEN);
    } else {
        encode_number(row, position, value);
{% endif %}
    }
}
