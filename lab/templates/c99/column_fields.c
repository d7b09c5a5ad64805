{% if encoder.has_pools %}
    index_t pool_input; /* set by a category that is none of its levels */
{% endif %}
{% if has_prefixes %}
    index_t prefixes; /* the starts of codes, which follow its levels */
{% endif %}
{% if has_sentinels %}
    index_t first_sentinel;
    index_t sentinel_count;
{% endif %}
