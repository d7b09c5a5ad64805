{% from "macros.c" import integer_table %}
{% set header = integers.header %}
/* ---- Blanks and unfamiliar rows ---- */

/* A mixture of a few kinds of patient. Each has a lane of evidence{{ ", and another that leaves out the columns with a direction" if integers.evidence > integers.components else "" }}. */
#define COMPONENTS {{ integers.components }}u
#define EVIDENCE {{ integers.evidence }}u

/* What each column adds to the evidence when it is unknown. */
{{ integer_table("int16_t", "unknown_rows", integers.unknown_rows, "COLUMNS", "EVIDENCE") }}
/* Each input's factor in each component. */
{{ integer_table("int16_t", "fills", integers.fills, "INPUTS", "COMPONENTS") }}
/* The scores of a row with nothing known. */
static const int32_t empty_scores[SCORES] = {
{{ integers.empty_scores | c_integers }}
};

static int32_t best_of(const int32_t evidence[COMPONENTS])
{
    int32_t best = evidence[0];
    for (const int32_t *lane = &evidence[1]; lane != &evidence[COMPONENTS]; lane++) {
        best = (*lane > best) ? *lane : best;
    }
    return best >> {{ header.evidence_shift }};
}

/* Makes the row's terms those that its unknown inputs have in one component, or with COMPONENTS, in the mix of these shares. */
static void set_fills(row_t *row, uint32_t component, const uint32_t shares[COMPONENTS])
{
    row->term_count = 0u;
    for (uint32_t at = 0u; at < row->unknown_count; at++) {
        const column_t *const column = &columns[row->unknown[at]];
        const uint32_t end = (uint32_t)column->first_input + column->inputs;
        for (uint32_t input = column->first_input; input < end; input++) {
            int32_t factor = 0;
            if (component < COMPONENTS) {
                factor = fills[input][component];
            } else {
                for (uint32_t lane = 0u; lane < COMPONENTS; lane++) {
                    factor += (int32_t)shares[lane] * fills[input][lane];
                }
                factor >>= 12;
            }
            add_term(row, input, factor);
        }
    }
}

/* The mean of the chances over the components, weighed by how likely the known values make each. The likeliest
 * get a pass each. When the budget has room for only one more pass of this `cost`, it takes all the rest. */
static void average(row_t *row, const int32_t sums[WIDTH], uint32_t cost, uint32_t chances[CHANCES])
{
    const int32_t *const evidence = &sums[(UNITS + EVIDENCE) - COMPONENTS];
    const int32_t best = best_of(evidence);
    uint32_t shares[COMPONENTS];
    uint32_t budget = {{ header.budget }}u;
    uint32_t total = 0u;
    uint32_t left;
    for (uint32_t lane = 0u; lane < COMPONENTS; lane++) {
        const uint32_t share = decay(best - (evidence[lane] >> {{ header.evidence_shift }})) >> 12;
        shares[lane] = (share >= 4u) ? share : 0u;
        total += shares[lane];
    }
    left = total;
    do {
        int32_t filled[WIDTH];
        int32_t scores[SCORES];
        uint32_t own[CHANCES];
        uint32_t component = 0u;
        uint32_t taken = left;
        uint32_t weight;
        budget = (budget > cost) ? (budget - cost) : 0u;
        for (uint32_t lane = 0u; lane < COMPONENTS; lane++) {
            if (budget < cost) {
                shares[lane] = quotient(shares[lane], left, 12u);
                component = COMPONENTS;
            } else {
                component = (shares[lane] > shares[component]) ? lane : component;
            }
        }
        if (component < COMPONENTS) {
            taken = shares[component];
            shares[component] = 0u;
        }
        set_fills(row, component, shares);
        add_terms(row, sums, UNITS, filled);
        find_scores(filled, scores);
        find_chances(scores, own);
        weight = quotient(taken, total, 24u);
        for (uint32_t y = 0u; y < CHANCES; y++) {
            chances[y] = ((left == total) ? 0u : chances[y]) + product(own[y], weight);
        }
        left -= taken;
    } while (left > 0u);
}

static void classify(row_t *row, int32_t sums[WIDTH], uint32_t chances[CHANCES])
{
    uint32_t unknown = 0u; /* inputs */
    for (uint32_t at = 0u; at < row->unknown_count; at++) {
        unknown += columns[row->unknown[at]].inputs;
        for (uint32_t lane = 0u; lane < EVIDENCE; lane++) {
            sums[UNITS + lane] += ONE * unknown_rows[row->unknown[at]][lane];
        }
    }
    /* A row with nothing in it does not show which tests were left unordered. */
    if ((unknown == INPUTS) || ((row->blanks == COLUMNS) && (row->unknown_count != 0u))) {
{% if header.is_empty_unfamiliar %}
        row->flags |= {{ upper }}_FLAG_UNFAMILIAR;
{% endif %}
        find_chances(empty_scores, chances);
    } else {
{% if header.familiar is not none %}
        if (best_of(&sums[UNITS]) < {{ header.familiar }}) {
            row->flags |= {{ upper }}_FLAG_UNFAMILIAR;
        }
{% endif %}
        if (unknown != 0u) {
            average(row, sums, unknown + {{ header.pass_cost }}u, chances);
        } else {
            int32_t scores[SCORES];
            find_scores(sums, scores);
            find_chances(scores, chances);
        }
    }
}
