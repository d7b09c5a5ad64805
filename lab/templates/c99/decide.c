int {{ lower }}_decide_row(const float p[{{ upper }}_CLASSES], uint32_t flags)
{
{% if classes == 2 %}
    return ((flags & {{ upper }}_FLAG_EMPTY) != 0u) ? {{ 1 - positive }} : {{ lower }}_decide(p);
{% else %}
    (void)flags;
    return {{ lower }}_decide(p);
{% endif %}
}
