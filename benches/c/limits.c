/* The rates that bound the kernels on one core: fused multiply-adds, and loads from the nearest
 * cache. Build with: cc -O2 -march=native -ffp-contract=fast benches/c/limits.c */
#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <time.h>

#if defined __AVX512F__
enum { LANES = 16 };
#elif defined __AVX2__
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif
/* Enough separate sums to hide the latency of each. */
enum { SUMS = 12, ROWS = 16, ROUNDS = 50000, TRIALS = 50 };
typedef float vector __attribute__((vector_size(4 * LANES)));

static vector table[ROWS][SUMS];
static volatile float factor = 0.5f, sink;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Billions of multiply-adds a second, each with an operand from memory if `loads`. */
static inline __attribute__((always_inline)) double rate(int loads) {
  double best = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    vector sums[SUMS], scale = (vector){0} + factor;
    _Pragma("GCC unroll 12") for (int at = 0; at < SUMS; at++) sums[at] = scale + (float)at;
    double start = now();
    for (int step = 0; step < ROUNDS * ROWS; step++) {
      const vector *row = table[step % ROWS];
      _Pragma("GCC unroll 12") for (int at = 0; at < SUMS; at++) {
        sums[at] = loads ? row[at] * scale + sums[at] : sums[at] * scale + scale;
      }
    }
    double found = 1e-9 * ROUNDS * ROWS * SUMS * LANES / (now() - start);
    _Pragma("GCC unroll 12") for (int at = 0; at < SUMS; at++) sink = sums[at][0];
    best = found > best ? found : best;
  }
  return best;
}

int main(void) {
  for (int at = 0; at < ROWS * SUMS; at++) table[at / SUMS][at % SUMS] += factor;
  printf("multiply-adds in registers: %.1f billion a second\n", rate(0));
  printf("with one operand loaded:    %.1f billion a second\n", rate(1));
  return 0;
}
