{% set codes = "codes, count, " if "CODES" in kinds else "" %}
{% set code_parameters = "const " ~ lower ~ "_code codes[], uint32_t count,\n    " if codes else "" %}
{% if horizons %}

/* Copies `kept` of a row's outputs, from the `first` on. */
static int predict_some(const float values[COLUMNS], {{ code_parameters }}uint32_t first, uint32_t kept, float out[], uint32_t *flags)
{
    int status = {{ upper }}_ERROR_NULL;
    if (out != NULL) {
        float p[OUTPUTS];
        const volatile float *const from = p; /* or the loop could become a call of memcpy */
        status = predict(values, {{ codes }}p, flags);
        for (uint32_t at = 0u; (status == {{ upper }}_OK) && (at < kept); at++) {
            out[at] = from[first + at];
        }
    }
    return status;
}

int {{ lower }}_predict_risks(const float values[{{ upper }}_COLUMNS], {{ code_parameters }}float risks[{{ upper }}_HORIZONS], uint32_t *flags)
{
    return predict_some(values, {{ codes }}1u, OUTPUTS - 1u, risks, flags);
}

int {{ lower }}_predict{{ "_codes" if codes else "" }}(const float values[{{ upper }}_COLUMNS], {{ code_parameters }}float p[{{ upper }}_CLASSES], uint32_t *flags)
{
    return predict_some(values, {{ codes }}0u, CLASSES, p, flags);
}
{% endif %}
{% if codes %}

int {{ lower }}_predict(const float values[{{ upper }}_COLUMNS], float p[{{ upper }}_CLASSES], uint32_t *flags)
{
    return {{ lower }}_predict_codes(values, NULL, 0u, p, flags);
}
{% endif %}
