{% from "macros.c" import integer_table %}
/* ---- From terms to scores: each class's logit, less that of the first ---- */

/* The lanes are those of the {{ "scores" if integers.learner == "linear" else "hidden units" }}{{ ", then the mixture's evidence" if mixture else "" }}, then zeros up to a whole strip.
 * The model was checked when it was made: no sum can reach 2 to the 30th, whatever the values. */
static const int32_t bias[WIDTH] = {
{{ integers.bias | c_integers }}
};

static const int16_t weights[{{ encoder.inputs * (integers.bias | length) }}] = {
{% for row in integers.rows %}
{{ row | c_integers }}
{% endfor %}
};

/* Adds a row's terms to the first so many `lanes`. A strip of {{ integers.strip }} stays in registers while the terms pass. */
static void add_terms(const row_t *row, const int32_t from[WIDTH], uint32_t lanes, int32_t sums[WIDTH])
{
    const term_t *const end = row->end;
    for (uint32_t first = 0u; first < lanes; first += {{ integers.strip }}u) {
        const int16_t *const strip = &weights[first];
        const int32_t *const before = &from[first];
        int32_t *const after = &sums[first];
{% for at in range(integers.strip) %}
        int32_t sum{{ at }} = before[{{ at }}];
{% endfor %}
        for (const term_t *term = row->terms; term != end; term++) {
            const int16_t *const weight = &strip[term->offset];
            const int32_t factor = term->factor;
{% for at in range(integers.strip) %}
            sum{{ at }} += factor * weight[{{ at }}];
{% endfor %}
        }
{% for at in range(integers.strip) %}
        after[{{ at }}] = sum{{ at }};
{% endfor %}
    }
}

{% if integers.learner != "linear" %}
{{ integer_table("int32_t", "score_weights", integers.score_weights, "SCORES", "UNITS") }}
static const int32_t intercepts[SCORES] = {
{{ integers.intercepts | c_integers }}
};

{% endif %}
{% if integers.learner == "softplus" %}
/* ln(1 + exp(-x)) at each eighth from 0 to 8, less its value at 8, in 32768ths. */
static const int16_t bends[{{ integers.bends | length }}] = {
{{ integers.bends | c_integers }}
};

/* What softplus adds to max(z, 0), in parts of CERTAIN. */
static inline int32_t bend(int32_t z)
{
    const int32_t size = (z < 0) ? -z : z;
    int32_t added = 0;
    if (size < (8 * ONE)) {
        const int16_t *const ends = &bends[size >> 9];
        const int32_t near_end = ends[0];
        added = (near_end * 512) - ((near_end - ends[1]) * (size & 511));
    }
    return added;
}

/* softplus(z + weight) - softplus(z), in 65536ths. */
static int32_t of_unit(int32_t z, int32_t weight)
{
    const int32_t moved = z + weight;
    return (16 * (((moved > 0) ? moved : 0) - ((z > 0) ? z : 0))) + ((bend(moved) - bend(z)) >> 8);
}

{% elif integers.learner == "logistic" %}
/* The weight times the unit's probability. */
static int32_t of_unit(int32_t z, int32_t weight)
{
    const uint32_t odds = decay((z < 0) ? -z : z);
    const uint32_t chance = quotient((z < 0) ? odds : CERTAIN, CERTAIN + odds, 24u) >> 9;
    return scaled(weight, (int32_t)chance);
}

{% endif %}
static void find_scores(const int32_t sums[WIDTH], int32_t scores[SCORES])
{
    for (uint32_t score = 0u; score < SCORES; score++) {
{% if integers.learner == "linear" %}
        /* A plain copy could become a call of memcpy. */
        const volatile int32_t *const sum = &sums[score];
        scores[score] = *sum >> {{ integers.header.unit_shift }};
{% else %}
        int32_t total = 0;
        for (uint32_t unit = 0u; unit < UNITS; unit++) {
            total += of_unit(sums[unit] >> {{ integers.header.unit_shift }}, score_weights[score][unit]);
        }
        scores[score] = (scaled(total, {{ integers.header.scale }}) >> {{ integers.header.scale_shift }}) + intercepts[score];
{% endif %}
    }
}
