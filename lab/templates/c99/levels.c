{% if has_levels %}
/* Rare levels share an input, or have none. */
static const index_t level_inputs[{{ [encoder.level_inputs | length, 1] | max }}] = {
{{ encoder.level_inputs | c_indices }}
};

{% endif %}
{% if has_prefixes %}
static const index_t prefix_inputs[{{ encoder.prefix_inputs | length }}] = {
{{ encoder.prefix_inputs | c_indices }}
};

{% endif %}
