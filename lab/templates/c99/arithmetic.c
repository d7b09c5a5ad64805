/* ---- Arithmetic that gives the same bits on every processor ---- */

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(_M_FP_FAST)
#error "fast-math changes the answers: compile this file without it"
#endif
#ifdef __FINITE_MATH_ONLY__
#if __FINITE_MATH_ONLY__ != 0
#error "fast-math cannot see a missing value: compile this file without -ffinite-math-only"
#endif
#endif
#ifdef FLT_EVAL_METHOD
#if (FLT_EVAL_METHOD != 0) && (FLT_EVAL_METHOD != 16) && (FLT_EVAL_METHOD != 32)
#error "floats must be computed in single precision: on 32-bit x86, use -msse2 -mfpmath=sse"
#endif
#endif

/* Clang has no macro for some parts of fast-math, so they are turned off. On a target where it
 * ignores this, the self-test finds them. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma float_control(precise, on)
#pragma clang diagnostic pop
#endif

#define EXPONENT_LIMIT 40.0f
#define MAGNITUDE_BITS 0x7fffffffu
#define INFINITY_BITS 0x7f800000u

static inline uint32_t bits_of(float value)
{
    uint32_t bits;
    (void)memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline bool is_nan(float value)
{
    return (bits_of(value) & MAGNITUDE_BITS) > INFINITY_BITS;
}

static inline float lesser(float a, float b)
{
    return (a < b) ? a : b;
}

static inline float greater(float a, float b)
{
    return (a > b) ? a : b;
}

/* a * b + c, rounded once. */
#if defined(__GNUC__) && (defined(__FP_FAST_FMAF) || defined(__FMA__) || defined(__aarch64__) || defined(__riscv_flen) || (defined(__ARM_FEATURE_FMA) && defined(__ARM_FP)))
static inline float fused(float a, float b, float c)
{
    return __builtin_fmaf(a, b, c);
}
#elif defined(FP_FAST_FMAF) || (defined(DBL_MANT_DIG) && (DBL_MANT_DIG < 53))
static inline float fused(float a, float b, float c)
{
    return fmaf(a, b, c);
}
#else
/* The fmaf of small C libraries rounds twice. Here the product is exact in a double, and a sum that
 * might land on a tie of the second rounding is first moved off it, towards the exact result. */
static float fused_in_double(float a, float b, float c)
{
    const double product = (double)a * (double)b;
    double sum = product + (double)c;
    uint64_t bits;
    (void)memcpy(&bits, &sum, sizeof bits);
    if ((bits & 0x0fffffffu) == 0u) {
        const double kept = sum - product;
        const double lost = (product - (sum - kept)) + ((double)c - kept);
        if (lost != 0.0) {
            if ((lost > 0.0) == (sum > 0.0)) {
                bits++;
            } else {
                bits--;
            }
            (void)memcpy(&sum, &bits, sizeof sum);
        }
    }
    return (float)sum;
}

/* Most inputs that are not 0 are 1. */
static float fused(float a, float b, float c)
{
    float sum;
    if (bits_of(a) == bits_of(1.0f)) {
        sum = b + c;
    } else {
        sum = fused_in_double(a, b, c);
    }
    return sum;
}
#endif

{% if learner.kind == "class_rbm" or "CURVE" in kinds or mixture or times %}
/* a * b, which no compiler can fuse with the addition that follows. */
static inline float rounded_product(float a, float b)
{
    const volatile float rounded = a * b;
    return rounded;
}

{% endif %}
/* exp(x) for x within the limit: 2^n exp(r), where x = n ln 2 + r. */
static inline float exponential(float x)
{
    const float rounder = 12582912.0f; /* adding it leaves the nearest integer in the low bits */
    const float rounded = fused(x, 1.442695f, rounder);
    const float n = rounded - rounder;
    const float r = fused(n, 1.9046542e-9f, fused(n, -0.6931472f, x));
    float sum = fused(0.0001984127f, r, 0.0013888889f);
    uint32_t bits;
    sum = fused(sum, r, 0.008333334f);
    sum = fused(sum, r, 0.041666668f);
    sum = fused(sum, r, 0.16666667f);
    sum = fused(sum, r, 0.5f);
    sum = fused(sum, r, 1.0f);
    sum = fused(sum, r, 1.0f);
    bits = bits_of(sum) + (bits_of(rounded) << 23u);
    (void)memcpy(&sum, &bits, sizeof sum);
    return sum;
}
{% if (classes == 2 and not times) or learner.kind == "rbm" or mixture %}

static float sigmoid(float x)
{
    return 1.0f / (exponential(greater(lesser(-x, EXPONENT_LIMIT), -EXPONENT_LIMIT)) + 1.0f);
}
{% endif %}
{% if classes > 2 or mixture %}

/* Turns logits into probabilities that sum to one. */
static void softmax(float values[], uint32_t count)
{
    float largest = values[0];
    float total = 0.0f;
    for (uint32_t at = 1u; at < count; at++) {
        largest = greater(largest, values[at]);
    }
    for (uint32_t at = 0u; at < count; at++) {
        values[at] = exponential(greater(values[at] - largest, -EXPONENT_LIMIT));
        total += values[at];
    }
    for (uint32_t at = 0u; at < count; at++) {
        values[at] /= total;
    }
}
{% endif %}
{% if learner.kind == "class_rbm" or mixture %}

/* ln(1 + exp(x)), as max(x, 0) + 2 atanh(t / (2 + t)) with t = exp(-|x|). */
static float softplus(float x)
{
    const float t = exponential(-lesser(fabsf(x), EXPONENT_LIMIT));
    const float s = t / (t + 2.0f);
    const float square = s * s;
    float sum = fused(0.15384616f, square, 0.18181819f);
    sum = fused(sum, square, 0.22222222f);
    sum = fused(sum, square, 0.2857143f);
    sum = fused(sum, square, 0.4f);
    sum = fused(sum, square, 0.6666667f);
    sum = fused(sum, square, 2.0f);
    return fused(sum, s, greater(0.0f, x));
}
{% endif %}

/* A long sum runs in this many interleaved parts, which are then added by halves. */
#define PARTS 16u

static float joined(float parts[PARTS])
{
    for (uint32_t half = PARTS / 2u; half > 0u; half /= 2u) {
        for (uint32_t at = 0u; at < half; at++) {
            parts[at] += parts[at + half];
        }
    }
    return parts[0];
}
