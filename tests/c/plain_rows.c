/* Predicts with an exported risk.c. Each line of input is a row's values, a count of codes, and each
 * code's column and value. Each line of output is the status, class, flags and probabilities' bits. */
#include <stdio.h>
#include <string.h>

#include "risk.h"

#ifdef RISK_HORIZONS
#define PRINTED RISK_HORIZONS
#else
#define PRINTED RISK_CLASSES
#endif

/* `printed` gets the risk by each horizon, if the model has any, and otherwise the probabilities. */
static int predict(const float *values, float *p, float *printed, uint32_t *flags) {
  unsigned count, column;
  if (scanf("%u", &count) != 1) return -1;
#ifdef RISK_NO_CODES
  risk_code codes[16];
  for (unsigned at = 0; at < count; at++) {
    if (at == 16 || scanf("%u %f", &column, &codes[at].value) != 2) return -1;
    codes[at].column = column;
  }
#endif
  (void)column;
  int status = risk_predict(values, p, flags);
#ifdef RISK_NO_CODES
  if (count > 0) status = risk_predict_codes(values, codes, count, p, flags);
#endif
#if defined(RISK_HORIZONS) && defined(RISK_NO_CODES)
  if (risk_predict_risks(values, codes, count, printed, NULL) != status || printed[0] != p[1]) return -1;
#elif defined(RISK_HORIZONS)
  if (risk_predict_risks(values, printed, NULL) != status || printed[0] != p[1]) return -1;
#else
  memcpy(printed, p, PRINTED * sizeof *p);
#endif
  return status;
}

int main(void) {
  float values[RISK_COLUMNS] = {0}, p[RISK_CLASSES], printed[PRINTED];
  if (risk_self_test() != RISK_OK) return 1;
  if (risk_predict(NULL, p, NULL) != RISK_ERROR_NULL) return 2;
  if (risk_predict(values, NULL, NULL) != RISK_ERROR_NULL) return 2;
  for (;;) {
    uint32_t flags = 0, bits;
    for (int column = 0; column < RISK_COLUMNS; column++) {
      if (scanf("%f", &values[column]) != 1) return column == 0 ? 0 : 3;
    }
    memset(p, 0, sizeof p);
    const int status = predict(values, p, printed, &flags);
    printf("%d %d %lu", status, status == RISK_OK ? risk_decide_row(p, flags) : 0, (unsigned long)flags);
    for (int y = 0; y < PRINTED; y++) {
      memcpy(&bits, &printed[y], sizeof bits);
      printf(" %lu", (unsigned long)bits);
    }
    printf("\n");
  }
}
