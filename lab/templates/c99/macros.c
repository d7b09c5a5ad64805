{% macro table(name, rows, height, width) %}
static const float {{ name }}[{{ height }}][{{ width }}] = {
{% for row in rows %}
  {
{{ row | c_floats }}
  },
{% endfor %}
};
{% endmacro %}

{% macro product(name, bias, weights, width, strip) %}
/* The {{ "bias plus the " if bias else "" }}weighted inputs. A strip of {{ strip }} stays in registers while the inputs pass. */
static void {{ name }}(const row_t *row, float sums[{{ width }}])
{
    for (uint32_t first = 0u; first < {{ width }}; first += {{ strip }}u) {
{% if bias %}
        const float *const bias = &{{ bias }}[first];
{% endif %}
        float *const strip = &sums[first];
{% for at in range(strip) %}
        float sum{{ at }} = {{ "bias[" ~ at ~ "]" if bias else "0.0f" }};
{% endfor %}
        for (uint32_t at = 0u; at < row->active_count; at++) {
            const float input = row->inputs[row->active[at]];
            const float *const weight = &{{ weights }}[row->active[at]][first];
{% for at in range(strip) %}
            sum{{ at }} = fused(input, weight[{{ at }}], sum{{ at }});
{% endfor %}
        }
{% for at in range(strip) %}
        strip[{{ at }}] = sum{{ at }};
{% endfor %}
    }
}
{% endmacro %}
