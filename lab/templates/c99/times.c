/* ---- From log hazards to the risk by each horizon ---- */

#define PIECES {{ times.pieces | length }}u

/* For each piece of follow-up, the base and the slope of the event's hazard, and then of what competes with it. */
static const float pieces[PIECES][4] = {
{% for piece in times.pieces %}
    { {{- piece | map("c_float") | join(", ") -}} },
{% endfor %}
};

/* For each horizon, the pieces that have ended, and the share of the next that has passed. */
static const uint32_t whole_pieces[{{ upper }}_HORIZONS] = { {{- times.elapsed | map("first") | map("c_index") | join(", ") -}} };
static const float last_shares[{{ upper }}_HORIZONS] = { {{- times.elapsed | map("last") | map("c_float") | join(", ") -}} };

static float limited_exponential(float x)
{
    return exponential(greater(lesser(x, EXPONENT_LIMIT), -EXPONENT_LIMIT));
}

static float find_risk(uint32_t horizon, float score, float competing_score)
{
    const uint32_t whole = whole_pieces[horizon];
    const uint32_t count = whole + ((last_shares[horizon] > 0.0f) ? 1u : 0u);
    float risk = 0.0f;
    float spared = 1.0f; /* the chance that nothing has happened yet */
    for (uint32_t at = 0u; at < count; at++) {
        const float *const piece = pieces[at];
        const float share = (at < whole) ? 1.0f : last_shares[horizon];
        const float own = rounded_product(share * piece[0], limited_exponential(rounded_product(piece[1], score)));
        const float both = own + rounded_product(share * piece[2], limited_exponential(rounded_product(piece[3], competing_score)));
        float stay; /* (1 - exp(-both)) / both */
        if (both < 0.25f) {
            stay = 1.0f - rounded_product(0.2f, both);
            stay = 1.0f - rounded_product(0.25f * both, stay);
            stay = 1.0f - rounded_product(0.33333334f * both, stay);
            stay = 1.0f - rounded_product(0.5f * both, stay);
        } else {
            stay = (1.0f - limited_exponential(-both)) / both;
        }
        risk += rounded_product(spared, own * stay);
        spared = greater(spared - rounded_product(spared, both * stay), 0.0f);
    }
    return lesser(greater(risk, 1e-12f), 0.9999999f);
}

/* The probability of no event by the first horizon, and then the risk by each. */
static void classify(const row_t *row, float p[OUTPUTS])
{
    float logits[LOGITS];
    find_logits(row, logits);
    for (uint32_t horizon = 1u; horizon < OUTPUTS; horizon++) {
        p[horizon] = find_risk(horizon - 1u, logits[1] - logits[0], {{ "logits[2] - logits[0]" if scored == 3 else "0.0f" }});
    }
    p[0] = 1.0f - p[1];
}
