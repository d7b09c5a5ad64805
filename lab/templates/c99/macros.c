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

{% macro column_kinds(kinds, has_numbers) %}
{% for kind, meaning in [
  ("RAMPS", "a number, whose inputs each rise from 0 to 1 between two knots"),
  ("BINS", "a number, with an input for each interval between its knots"),
  ("CURVE", "a number, as one input that runs straight between its heights at the knots"),
  ("PRESENCE", "a number, as whether it is above zero"),
  ("SATURATING", "a number, as an input that is one half at its second knot and never reaches 1"),
  ("CATEGORY", "a category, given by the position of its level"),
  ("NUMBERED", "a category, given by the number that the data coded it as"),
  ("CODES", "codes or words, each given by the position of its level")] %}
{% if kind in kinds %}
#define KIND_{{ kind }} {{ loop.index0 }}u /* {{ meaning }} */
{% endif %}
{% endfor %}
{% if has_numbers %}
#define NUMBER_KINDS 5u /* the kinds below this hold numbers */
{% endif %}
{% endmacro %}

{% macro integer_table(type, name, rows, height, width) %}
static const {{ type }} {{ name }}[{{ height }}][{{ width }}] = {
{% for row in rows %}
  {
{{ row | c_integers }}
  },
{% endfor %}
};
{% endmacro %}
