/* Predicts with an exported risk.c. Each line of input is a row's values, a count of codes, and each
 * code's column and value. Each line of output is the status, class, flags and probabilities' bits. */
#include <stdio.h>
#include <string.h>

#include "risk.h"

static int predict(const float *values, float *p, uint32_t *flags) {
  unsigned count, column;
  if (scanf("%u", &count) != 1) return -1;
#ifdef RISK_NO_CODES
  risk_code codes[16];
  for (unsigned at = 0; at < count; at++) {
    if (at == 16 || scanf("%u %f", &column, &codes[at].value) != 2) return -1;
    codes[at].column = column;
  }
  if (count > 0) return risk_predict_codes(values, codes, count, p, flags);
#endif
  (void)column;
  return risk_predict(values, p, flags);
}

int main(void) {
  float values[RISK_COLUMNS] = {0}, p[RISK_CLASSES];
  if (risk_self_test() != RISK_OK) return 1;
  if (risk_predict(NULL, p, NULL) != RISK_ERROR_NULL) return 2;
  if (risk_predict(values, NULL, NULL) != RISK_ERROR_NULL) return 2;
  for (;;) {
    uint32_t flags = 0, bits;
    for (int column = 0; column < RISK_COLUMNS; column++) {
      if (scanf("%f", &values[column]) != 1) return column == 0 ? 0 : 3;
    }
    memset(p, 0, sizeof p);
    const int status = predict(values, p, &flags);
    printf("%d %d %lu", status, status == RISK_OK ? risk_decide_row(p, flags) : 0, (unsigned long)flags);
    for (int y = 0; y < RISK_CLASSES; y++) {
      memcpy(&bits, &p[y], sizeof bits);
      printf(" %lu", (unsigned long)bits);
    }
    printf("\n");
  }
}
