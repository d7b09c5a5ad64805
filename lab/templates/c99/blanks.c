{% from "macros.c" import table, product %}
/* ---- Blanks and unfamiliar rows ---- */

/* A mixture of a few kinds of patient. Each has a lane{{ ", and the lane after them holds all patients as one" if mixture.threshold is not none else "" }}. */
#define COMPONENTS {{ mixture.components }}u
#define LANES {{ mixture.bias | length }}u

/* Each lane's evidence for a row of zeros. */
static const float lane_bias[LANES] = {
{{ mixture.bias | c_floats }}
};

/* What an input adds to it: the column's weight times the log-odds of the input's mean. */
{{ table("lane_weights", mixture.table, "INPUTS", "LANES") }}
{{ product("find_evidence", "lane_bias", "lane_weights", "LANES", mixture.strip) }}
{% if mixture.threshold is not none %}
/* A row is unfamiliar if no component explains it much better than all patients together do. */
static void judge(row_t *row, const float evidence[LANES])
{
    float best = evidence[0];
    for (uint32_t lane = 1u; lane < COMPONENTS; lane++) {
        best = greater(evidence[lane], best);
    }
    if ((best - evidence[COMPONENTS]) < {{ mixture.threshold | c_float }}) {
        row->flags |= {{ upper }}_FLAG_UNFAMILIAR;
    }
}

{% endif %}
/* Marks the inputs of the blanks that are averaged over, sets them to zero, and says if there are any. */
static bool find_unknown(row_t *row, bool unknown[INPUTS])
{
    bool is_empty = true;
    bool is_averaged = false;
    bool found = false;
    uint32_t input = 0u;
    for (uint32_t column = 0u; column < COLUMNS; column++) {
        is_empty = is_empty && row->blank[column];
        is_averaged = is_averaged || (row->blank[column] && (rules[column].is_averaged != 0u));
    }
    for (uint32_t column = 0u; is_averaged && (column < COLUMNS); column++) {
        /* A row with nothing in it does not show which tests were left unordered. */
        const bool is_unknown = is_empty || (row->blank[column] && (rules[column].is_averaged != 0u));
        while (input < rules[column].end) {
            unknown[input] = is_unknown;
            if (is_unknown) {
                row->inputs[input] = 0.0f;
                found = true;
            }
            input++;
        }
    }
    return found;
}

/* The weight of the column that an input belongs to. Inputs are asked about in rising order. */
static float weight_of(uint32_t input, uint32_t *column)
{
    while (input >= rules[*column].end) {
        (*column)++;
    }
    return rules[*column].weight;
}

/* The mean of the probabilities with each component's means in place of the unknown inputs, weighed
 * by how likely the known inputs make that component. */
static void average(row_t *row, const bool unknown[INPUTS], const float shares[LANES], float p[CLASSES])
{
    float total = 0.0f;
    (void)memset(p, 0, CLASSES * sizeof(float));
    for (uint32_t lane = 0u; lane < COMPONENTS; lane++) {
        if (shares[lane] >= {{ mixture.least_share | c_float }}) {
            float one[CLASSES];
            uint32_t column = 0u;
            for (uint32_t input = 0u; input < INPUTS; input++) {
                if (unknown[input]) {
                    row->inputs[input] = sigmoid(lane_weights[input][lane] / weight_of(input, &column));
                }
            }
            list_active(row);
            classify(row, one);
            for (uint32_t y = 0u; y < CLASSES; y++) {
                p[y] += rounded_product(shares[lane], one[y]);
            }
            total += shares[lane];
        }
    }
    for (uint32_t y = 0u; y < CLASSES; y++) {
        p[y] /= total;
    }
}

static void classify_with_blanks(row_t *row, float p[CLASSES])
{
    bool unknown[INPUTS];
    float evidence[LANES];
    bool has_unknown = false;
    uint32_t column = 0u;
    if (row->has_blanks) {
        (void)memset(unknown, 0, sizeof unknown);
        has_unknown = find_unknown(row, unknown);
    }
{% if in_order %}
    if (has_unknown) {
        list_active(row);
    }
{% else %}
    list_active(row);
{% endif %}
    find_evidence(row, evidence);
    /* The bias counts every input as a zero, so take that back for the unknown ones. */
    for (uint32_t input = 0u; has_unknown && (input < INPUTS); input++) {
        for (uint32_t lane = 0u; unknown[input] && (lane < LANES); lane++) {
            const float weight = weight_of(input, &column);
            evidence[lane] += rounded_product(weight, softplus(lane_weights[input][lane] / weight));
        }
    }
{% if mixture.threshold is not none %}
    judge(row, evidence);
{% endif %}
    if (has_unknown) {
        softmax(evidence, COMPONENTS);
        average(row, unknown, evidence, p);
    } else {
        classify(row, p);
    }
}
