/* ---- Arithmetic in 32 bits ---- */

/* The self-test would find this too. */
#if (-8 >> 2) != -2
#error "a negative number must keep its sign when it is shifted right"
#endif

#define ONE ((int32_t)4096)          /* an input, a unit's sum or a score of 1 */
#define CERTAIN ((uint32_t)16777216) /* a probability of 1 */
#define MAGNITUDE_BITS 0x7fffffffu
#define INFINITY_BITS 0x7f800000u
#define LARGEST_BITS {{ 1e37 | c_bits }}u /* those of 1e37 */

typedef union {
    float value;
    uint32_t bits;
} word_t;

static uint32_t bits_of(const float *value)
{
    word_t word;
    word.value = *value;
    return word.bits;
}

/* A float's bits as a whole number in the same order. Past 1e37, all have the same key. */
static int32_t key_of(uint32_t bits)
{
    const uint32_t size = bits & MAGNITUDE_BITS;
    const int32_t key = (int32_t)((size < LARGEST_BITS) ? size : LARGEST_BITS);
    return (bits > MAGNITUDE_BITS) ? -key : key;
}

/* Writes a probability, which is not 0, as a float. */
static void put_float(uint32_t chance, float *out)
{
    word_t word;
    uint32_t digits = chance;
    uint32_t exponent = 125u;
    while (digits < 0x80000u) {
        digits <<= 4;
        exponent -= 4u;
    }
    while (digits < 0x800000u) {
        digits <<= 1;
        exponent--;
    }
    word.bits = (exponent << 23) + digits;
    *out = word.value;
}

/* part / whole, up to 1, rounded down to 12 or 24 bits. */
static uint32_t quotient(uint32_t part, uint32_t whole, uint32_t bits)
{
    uint32_t digits = (uint32_t)1 << bits;
    if (part < whole) {
        uint32_t rest = part;
        uint32_t left = bits;
        digits = 0u;
#if defined(__ARM_FEATURE_IDIV) || defined(__riscv_div) || defined(__x86_64__) || defined(__i386__)
        while ((left > 0u) && (whole < 0x4000000u)) {
            const uint32_t digit = (rest << 6) / whole;
            rest = (rest << 6) - (digit * whole);
            digits = (digits << 6) + digit;
            left -= 6u;
        }
#endif
        /* Where the processor cannot divide, the compiler would call a routine. */
        for (; left > 0u; left--) {
            rest <<= 1;
            digits <<= 1;
            if (rest >= whole) {
                rest -= whole;
                digits++;
            }
        }
    }
    return digits;
}

{% if integers.learner != "linear" or times %}
/* value * factor / 32768, rounded down. */
static int32_t scaled(int32_t value, int32_t factor)
{
    return ((value >> 15) * factor) + (((value & 32767) * factor) >> 15);
}

{% endif %}
{% if mixture or times %}
/* The product of two probabilities, rounded down. */
static uint32_t product(uint32_t a, uint32_t b)
{
    const uint32_t low = ((a & 4095u) * (b & 4095u)) >> 12;
    const uint32_t middle = ((a >> 12) * (b & 4095u)) + ((a & 4095u) * (b >> 12));
    return ((a >> 12) * (b >> 12)) + ((middle + low) >> 12);
}

{% endif %}
/* exp(-x) as a probability. In base 2, the whole part is a shift, and a cubic gives the rest. */
static uint32_t decay(int32_t x)
{
    uint32_t chance = CERTAIN;
    if (x > 0) {
        const uint32_t power = (uint32_t)((x < (18 * ONE)) ? x : (18 * ONE)) * 47274u;
        const uint32_t part = (power >> 12) & 32767u;
        const uint32_t fall = (part * (45328u - ((part * (15120u - ((part * 2560u) >> 15))) >> 15))) >> 15;
        chance = ((65536u - fall) << 8) >> (power >> 27);
    }
    return chance;
}
