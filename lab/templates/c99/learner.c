{% from "macros.c" import table, product %}
/* ---- From inputs to logits ---- */

{% if learner.kind != "linear" %}
#define UNITS {{ learner.units }}u
#define WIDTH {{ learner.weights[0] | length }}u /* zeros widen the weights to whole strips */

{{ table("weights", learner.weights, "INPUTS", "WIDTH") }}
{% if learner.kind != "nmf" %}
static const float hidden_bias[WIDTH] = {
{{ learner.hidden_bias | c_floats }}
};

{% endif %}
{{ product("find_sums", "" if learner.kind == "nmf" else "hidden_bias", "weights", "WIDTH", learner.strip) }}
{% endif %}
{% if learner.kind == "class_rbm" %}
{{ table("class_weights", learner.class_weights, "LOGITS", "UNITS") }}
static const float class_bias[LOGITS] = {
{{ learner.class_bias | c_floats }}
};

/* Units are summed this many at a time. */
#define PANEL 64u

/* A class's logit is its bias plus the scaled sum over units of softplus(sum + class weight). That of
 * the first class is taken away unit by unit, so that large, equal terms do not cancel later. */
static void find_logits(const row_t *row, float logits[LOGITS])
{
    float sums[WIDTH];
    find_sums(row, sums);
    for (uint32_t y = 0u; y < LOGITS; y++) {
        logits[y] = 0.0f;
    }
    for (uint32_t first = 0u; first < UNITS; first += PANEL) {
        float parts[LOGITS - 1u][PARTS];
        (void)memset(parts, 0, sizeof parts);
        for (uint32_t unit = first; (unit < UNITS) && (unit < (first + PANEL)); unit++) {
            const float baseline = softplus(sums[unit] + class_weights[0][unit]);
            for (uint32_t y = 1u; y < LOGITS; y++) {
                parts[y - 1u][unit % PARTS] += softplus(sums[unit] + class_weights[y][unit]) - baseline;
            }
        }
        for (uint32_t y = 1u; y < LOGITS; y++) {
            logits[y] += joined(parts[y - 1u]);
        }
    }
    for (uint32_t y = 0u; y < LOGITS; y++) {
        logits[y] = rounded_product({{ learner.scale | c_float }}, logits[y]) + class_bias[y];
    }
}
{% else %}
{% if learner.kind == "nmf" %}
{{ table("gram", learner.gram, "UNITS", "UNITS") }}
/* The nonnegative factors that best rebuild the inputs, by coordinate descent. */
static void find_features(const row_t *row, float features[UNITS])
{
    float residuals[WIDTH];
    bool settled = false;
    find_sums(row, residuals);
    (void)memset(features, 0, UNITS * sizeof(float));
    for (uint32_t sweep = 0u; !settled && (sweep < 100u); sweep++) {
        float largest = 0.0f;
        float largest_change = 0.0f;
        for (uint32_t unit = 0u; unit < UNITS; unit++) {
            if (gram[unit][unit] > 1e-12f) {
                const float wanted = features[unit] + (residuals[unit] / gram[unit][unit]);
                const float next = lesser(greater(wanted, 0.0f), 1e12f);
                const float change = features[unit] - next;
                if (change != 0.0f) {
                    for (uint32_t other = 0u; other < UNITS; other++) {
                        residuals[other] = fused(change, gram[unit][other], residuals[other]);
                    }
                }
                largest = greater(largest, next);
                largest_change = greater(largest_change, fabsf(change));
                features[unit] = next;
            }
        }
        settled = largest_change <= (1e-4f * largest);
    }
}

{% elif learner.kind == "rbm" %}
/* Each hidden unit's probability. */
static void find_features(const row_t *row, float features[WIDTH])
{
    find_sums(row, features);
    for (uint32_t unit = 0u; unit < UNITS; unit++) {
        features[unit] = sigmoid(features[unit]);
    }
}

{% endif %}
{% set terms = "INPUTS" if learner.kind == "linear" else "UNITS" %}
{% if scored == 2 %}
/* Only the second class has a score: the first one's is zero. */
{% endif %}
#define SCORES {{ learner.class_bias | length }}u

{{ table("coefficients", learner.class_weights, "SCORES", terms) }}
static const float intercepts[SCORES] = {
{{ learner.class_bias | c_floats }}
};

static void find_logits(const row_t *row, float logits[LOGITS])
{
{% if learner.kind != "linear" %}
    float features[WIDTH];
    find_features(row, features);
{% endif %}
    logits[0] = 0.0f;
    for (uint32_t score = 0u; score < SCORES; score++) {
        float parts[PARTS] = {0};
        for (uint32_t at = 0u; at < {{ terms }}; at++) {
            parts[at % PARTS] = fused(coefficients[score][at], {{ "row->inputs" if learner.kind == "linear" else "features" }}[at], parts[at % PARTS]);
        }
        logits[(LOGITS - SCORES) + score] = joined(parts) + intercepts[score];
    }
}
{% endif %}
