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
    const bool is_empty = row->blanks == COLUMNS;
    bool is_averaged = false;
    bool found = false;
    uint32_t input = 0u;
    for (uint32_t column = 0u; column < COLUMNS; column++) {
        is_averaged = is_averaged || (row->blank[column] && (rules[column].is_averaged != 0u));
    }
    for (uint32_t column = 0u; column < COLUMNS; column++) {
        /* A row with nothing in it does not show which tests were left unordered. */
        const bool is_unknown = (is_empty && is_averaged) || (row->blank[column] && (rules[column].is_averaged != 0u));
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
static void average(row_t *row, const bool unknown[INPUTS], const float shares[LANES], float p[OUTPUTS])
{
    float total = 0.0f;
    (void)memset(p, 0, OUTPUTS * sizeof(float));
    for (uint32_t lane = 0u; lane < COMPONENTS; lane++) {
        if (shares[lane] >= {{ mixture.least_share | c_float }}) {
            float one[OUTPUTS];
            uint32_t column = 0u;
            for (uint32_t input = 0u; input < INPUTS; input++) {
                if (unknown[input]) {
                    row->inputs[input] = sigmoid(lane_weights[input][lane] / weight_of(input, &column));
                }
            }
            list_active(row);
            classify(row, one);
            for (uint32_t y = 0u; y < OUTPUTS; y++) {
                p[y] += rounded_product(shares[lane], one[y]);
            }
            total += shares[lane];
        }
    }
    for (uint32_t y = 0u; y < OUTPUTS; y++) {
        p[y] /= total;
    }
}

/* The bias counts every input as a zero, so take that back for those that are left out. */
static void take_back(const bool left_out[INPUTS], float evidence[LANES])
{
    uint32_t column = 0u;
    for (uint32_t input = 0u; input < INPUTS; input++) {
        for (uint32_t lane = 0u; left_out[input] && (lane < LANES); lane++) {
            const float weight = weight_of(input, &column);
            evidence[lane] += rounded_product(weight, softplus(lane_weights[input][lane] / weight));
        }
    }
}

{% if mixture.directed %}
#define DIRECTED {{ mixture.directed | length }}u

/* The first input and the end of each column that has a direction. */
static const index_t directed[DIRECTED][2] = {
{% for first, end in mixture.directed %}
    { {{- first }}u, {{ end }}u},
{% endfor %}
};

/* Such a column must not change what is expected of a blank, or it could turn the risk back. */
static void find_undirected_evidence(row_t *row, const bool unknown[INPUTS], float evidence[LANES])
{
    bool left_out[INPUTS];
    uint32_t count = 0u;
    (void)memcpy(left_out, unknown, sizeof left_out);
    for (uint32_t run = 0u; run < DIRECTED; run++) {
        for (uint32_t input = directed[run][0]; input < directed[run][1]; input++) {
            left_out[input] = true;
        }
    }
    for (uint32_t at = 0u; at < row->active_count; at++) {
        if (!left_out[row->active[at]]) {
            row->active[count] = row->active[at];
            count++;
        }
    }
    row->active_count = count;
    find_evidence(row, evidence);
    take_back(left_out, evidence);
}

{% endif %}
static void classify_with_blanks(row_t *row, float p[OUTPUTS])
{
    bool unknown[INPUTS];
    float evidence[LANES];
    bool has_unknown = false;
    if (row->blanks != 0u) {
        has_unknown = find_unknown(row, unknown);
    }
{% if not in_order %}
    list_active(row);
{% endif %}
    find_evidence(row, evidence);
    if (has_unknown) {
        take_back(unknown, evidence);
{% if mixture.threshold is not none %}
    }
    judge(row, evidence);
    if (has_unknown) {
{% endif %}
{% if mixture.directed %}
        find_undirected_evidence(row, unknown, evidence);
{% endif %}
        softmax(evidence, COMPONENTS);
        average(row, unknown, evidence, p);
    } else {
        classify(row, p);
    }
}
