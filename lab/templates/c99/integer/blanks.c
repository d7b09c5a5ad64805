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
/* The answer for a row with nothing known. */
static const uint32_t empty_chances[CHANCES] = {
{{ integers.empty_chances | c_words }}
};

static int32_t best_of(const int32_t evidence[COMPONENTS])
{
    int32_t best = evidence[0];
    for (const int32_t *lane = &evidence[1]; lane != &evidence[COMPONENTS]; lane++) {
        best = (*lane > best) ? *lane : best;
    }
    return best >> {{ header.evidence_shift }};
}

/* Makes the row's terms those that its unknown inputs have in a mix of the components from `first` up to `last`. */
static void set_fills(row_t *row, const uint32_t shares[COMPONENTS], uint32_t first, uint32_t last)
{
    row->end = row->terms;
    for (uint32_t at = 0u; at < row->unknown_count; at++) {
        const column_t *const column = &columns[row->unknown[at]];
        const uint32_t end = (uint32_t)column->first_input + column->inputs;
        for (uint32_t input = column->first_input; input < end; input++) {
            if (input != column->unfilled) {
                const int16_t *fill = &fills[input][first];
                int32_t factor = 0;
                for (const uint32_t *share = &shares[first]; share != &shares[last]; share++) {
                    factor += (int32_t)*share * *fill;
                    fill++;
                }
                add_term(row, input, factor >> 12);
            }
        }
    }
}

/* The mean of the chances over the components, weighed by how likely the known values make each. If there is
 * no pass for each, neighbours are mixed in groups of about equal share. They are in order of risk. */
static void average(row_t *row, const int32_t sums[WIDTH], uint32_t chances[CHANCES])
{
    const int32_t *const evidence = &sums[(UNITS + EVIDENCE) - COMPONENTS];
    const int32_t best = best_of(evidence);
    uint32_t shares[COMPONENTS];
    uint32_t passes = {{ header.passes }}u;
    uint32_t likely = 0u; /* the components with a share that are still to come */
    uint32_t total = 0u;
    uint32_t next = 0u;
    uint32_t left;
    for (uint32_t lane = 0u; lane < COMPONENTS; lane++) {
        const uint32_t share = decay(best - (evidence[lane] >> {{ header.evidence_shift }})) >> 12;
        shares[lane] = (share >= 4u) ? share : 0u;
        total += shares[lane];
        likely += (share >= 4u) ? 1u : 0u;
    }
    left = total;
    do {
        int32_t filled[WIDTH];
        int32_t scores[SCORES];
        uint32_t own[CHANCES];
        const uint32_t first = next;
        uint32_t taken = 0u;
        uint32_t weight;
        while ((next < COMPONENTS) && ((taken == 0u) || (shares[next] == 0u) ||
            ((likely >= passes) && ((((2u * taken) + shares[next]) * passes) <= (2u * left))))) {
            likely -= (shares[next] != 0u) ? 1u : 0u;
            taken += shares[next];
            next++;
        }
        for (uint32_t lane = first; lane < next; lane++) {
            shares[lane] = quotient(shares[lane], taken, 12u);
        }
        set_fills(row, shares, first, next);
        add_terms(row, sums, UNITS, filled);
        find_scores(filled, scores);
        find_chances(scores, own);
        weight = quotient(taken, total, 24u);
        for (uint32_t y = 0u; y < CHANCES; y++) {
            chances[y] = ((left == total) ? 0u : chances[y]) + product(own[y], weight);
        }
        left -= taken;
        passes--;
    } while (left > 0u);
}

/* Returns the answer, which is in `chances` unless it is stored. */
static const uint32_t *classify(row_t *row, int32_t sums[WIDTH], uint32_t chances[CHANCES])
{
    const uint32_t *answer = chances;
    uint32_t unknown = 0u; /* inputs */
    for (uint32_t at = 0u; at < row->unknown_count; at++) {
        const int16_t *const added = unknown_rows[row->unknown[at]];
        unknown += columns[row->unknown[at]].inputs;
{% for lane in range(integers.evidence) %}
        sums[UNITS + {{ lane }}u] += FULL * added[{{ lane }}];
{% endfor %}
    }
    /* A row with nothing in it does not show which tests were left unordered. */
    if ((unknown == INPUTS) || ((row->blanks == COLUMNS) && (row->unknown_count != 0u))) {
{% if header.is_empty_unfamiliar %}
        row->flags |= {{ upper }}_FLAG_UNFAMILIAR;
{% endif %}
        answer = empty_chances;
    } else {
{% if header.familiar is not none %}
        if (best_of(&sums[UNITS]) < {{ header.familiar }}) {
            row->flags |= {{ upper }}_FLAG_UNFAMILIAR;
        }
{% endif %}
        if (unknown != 0u) {
            average(row, sums, chances);
        } else {
            int32_t scores[SCORES];
            find_scores(sums, scores);
            find_chances(scores, chances);
        }
    }
    return answer;
}
