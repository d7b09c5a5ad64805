{% from "macros.c" import integer_table %}
/* ---- From log hazards to the risk by each horizon ---- */

#define PIECES {{ integers.pieces | length }}u

/* For each piece of follow-up: the logarithm of a sixteenth of the event's base, and its slope; then those of what competes. */
{{ integer_table("int32_t", "pieces", integers.pieces, "PIECES", 4) }}
/* For each horizon, the pieces that have ended, and the 32768ths of the next that have passed. */
{{ integer_table("int32_t", "elapsed", integers.elapsed, "CHANCES", 2) }}
/* A hazard is at most 16, and is counted in 16 times the parts of a probability. */
static uint32_t hazard(const int32_t line[2], int32_t score, int32_t share)
{
    const int32_t limit = 256 * ONE;
    const int32_t held = (score < -limit) ? -limit : ((score > limit) ? limit : score);
    const uint32_t whole = decay(-(line[0] + scaled(8 * held, line[1])));
    return (uint32_t)scaled((int32_t)whole, share);
}

/* 1 - exp(-x): a series for a small part of x, which is then doubled. */
static uint32_t leaving(uint32_t x)
{
    uint32_t part = x;
    uint32_t halvings = 0u;
    uint32_t chance;
    while (part >= 0x20000u) {
        part >>= 1;
        halvings++;
    }
    chance = part - (product(part, part) >> 1);
    for (; halvings > 0u; halvings--) {
        chance = (2u * chance) - product(chance, chance);
    }
    return chance;
}

static void find_chances(const int32_t scores[SCORES], uint32_t chances[CHANCES])
{
    for (uint32_t horizon = 0u; horizon < CHANCES; horizon++) {
        const uint32_t whole = (uint32_t)elapsed[horizon][0];
        uint32_t risk = 0u;
        uint32_t spared = CERTAIN; /* the chance that nothing has happened yet */
        for (uint32_t at = 0u; (at <= whole) && (at < PIECES); at++) {
            const int32_t share = (at < whole) ? (8 * ONE) : elapsed[horizon][1];
            const uint32_t own = hazard(&pieces[at][0], scores[0], share);
            const uint32_t both = own + hazard(&pieces[at][2], {{ "scores[1]" if scored == 3 else "0" }}, share);
            const uint32_t leaves = product(spared, leaving(16u * both));
            risk += product(leaves, quotient(own, both, 24u));
            spared -= leaves;
        }
        chances[horizon] = risk;
    }
}
