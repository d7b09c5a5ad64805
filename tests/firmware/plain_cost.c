/* Counts the instructions of a plain C export on a table's rows, and searches for its worst row. */
#include "count.h"
#include "risk.h"
#include "table.h"

#define ROWS (sizeof table_cells / sizeof *table_cells)

static uint32_t flags;

static uint32_t cost(const float values[RISK_COLUMNS]) {
  float p[RISK_CLASSES];
  uint32_t count;
  int status;
  INSTRUCTIONS(count, status = risk_predict(values, p, &flags));
  return status == RISK_OK ? count : 0;
}

/* Each column adds its own share of the work, so changing one at a time climbs to the top. The
 * candidates are a blank, something unreadable, numbers past either end, and the table's values. */
static uint32_t worst_from(float start) {
  const float extremes[] = {RISK_MISSING, RISK_UNSEEN, 1e30f, -1e30f};
  float values[RISK_COLUMNS];
  uint32_t worst = 0, before;
  for (int column = 0; column < RISK_COLUMNS; column++) values[column] = start;
  do {
    before = worst;
    for (int column = 0; column < RISK_COLUMNS; column++) {
      float best = values[column], highest = -INFINITY;
      for (size_t at = 0; at < 4 + ROWS; at++) {
        values[column] = at < 4 ? extremes[at] : table_values[table_cells[at - 4][column]];
        /* A higher number sets more inputs, so only the record holders are tried. */
        if (at >= 4 && !(values[column] > highest)) continue;
        if (at >= 4) highest = values[column];
        const uint32_t count = cost(values);
        if (count > worst) worst = count, best = values[column];
      }
      values[column] = best;
    }
  } while (worst > before);
  return worst;
}

int main(void) {
  uint32_t complete = 0, any = 0;
  uint64_t total = 0;
  float blanks[RISK_COLUMNS];
  start_counting();
  for (size_t at = 0; at < ROWS; at++) {
    float values[RISK_COLUMNS];
    for (int column = 0; column < RISK_COLUMNS; column++) {
      values[column] = table_values[table_cells[at][column]];
    }
    const uint32_t count = cost(values);
    if (count == 0) return 1;
    if (!(flags & RISK_FLAG_MISSING) && count > complete) complete = count;
    if (count > any) any = count;
    total += count;
  }
  const uint32_t from_blank = worst_from(RISK_MISSING), from_zero = worst_from(0.0f);
  for (int column = 0; column < RISK_COLUMNS; column++) blanks[column] = RISK_MISSING;
  report("blank_row", cost(blanks));
  report("mean_row", (uint32_t)(total / ROWS));
  report("complete_row", complete);
  report("any_row", any);
  report("worst_row", from_blank > from_zero ? from_blank : from_zero);
  return 0;
}
