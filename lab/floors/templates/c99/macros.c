{% macro table(name, rows, height, width) %}
static const float {{ name }}[{{ height }}][{{ width }}] = {
{% for row in rows %}
  {
{{ row | c_floats }}
  },
{% endfor %}
};
{% endmacro %}

{% macro product(name, weights, width, strip) %}
/* Adds the weighted inputs to the sums. A strip of {{ strip }} stays in registers while the inputs pass. */
static void {{ name }}(const row_t *row, float sums[{{ width }}])
{
    for (uint32_t first = 0u; first < {{ width }}; first += {{ strip }}u) {
        float *const strip = &sums[first];
{% for at in range(strip) %}
        float sum{{ at }} = strip[{{ at }}];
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
